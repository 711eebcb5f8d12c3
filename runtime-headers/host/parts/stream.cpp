#include "stream.h"

namespace offramp_host {

static constexpr const char *finish_work = "finish the device's work";

static bool is_ready(const Site &site, GPU(Error_t) answer) {
  if (answer != GPU(ErrorNotReady)) return check(site, answer, finish_work), true;
  // HIP keeps this answer as the last error, where the program's own checks would find it.
  if (GPU(PeekAtLastError)() == GPU(ErrorNotReady)) (void)GPU(GetLastError)();
  return false;
}

Mark::~Mark() {
  if (!event) return;
  Lock lock(stream.events_mutex);
  stream.idle_events.push_back(event);
}

void Mark::record(const Site &site) {
  event = stream.take_event(site);
  check(site, GPU(EventRecord)(event, stream.handle), "record an event");
}

GPU(Event_t) Mark::recorded(const Site &site) {
  Lock lock(stream.issuing);
  if (!event) record(site);
  return event;
}

void Mark::issue(const Site &site) {
  Lock lock(stream.issuing);
  record(site);
  sequence = ++stream.issued;
  stream.issued_one.notify_all();
}

void Mark::issue_unrecorded() {
  Lock lock(stream.issuing);
  sequence = ++stream.issued;
  stream.issued_one.notify_all();
}

void Mark::complete() {
  Lock lock(stream.issuing);
  sequence = 0;
  stream.issued_one.notify_all();
}

void Mark::await_issue() {
  if (sequence != unissued) return;
  std::unique_lock<std::mutex> lock(stream.issuing);
  while (sequence == unissued) stream.issued_one.wait(lock);
}

bool Mark::known_done() const { return sequence <= stream.completed; }

bool Mark::follows(const Mark &other) const { return &stream == &other.stream && other.sequence < sequence; }

bool Mark::poll(const Site &site) {
  if (sequence == unissued) return false;
  if (known_done()) return true;
  if (!is_ready(site, GPU(EventQuery)(recorded(site)))) return false;
  wait(site);
  return true;
}

void Mark::wait(const Site &site) {
  await_issue();
  if (known_done()) return;
  check(site, GPU(EventSynchronize)(recorded(site)), finish_work);
  stream.reached(sequence);
}

void add_latest(std::vector<MarkRef> &marks, const MarkRef &mark) {
  auto superseded = [&](const MarkRef &old) { return old == mark || old->known_done() || mark->follows(*old); };
  marks.erase(std::remove_if(marks.begin(), marks.end(), superseded), marks.end());
  marks.push_back(mark);
}

// A blocking stream is ordered with the null stream, which is where a program's own library calls go by default.
Stream::Stream(const Site &site, int on_device) : device(on_device) {
  select_device(site, device);
  check(site, GPU(StreamCreateWithFlags)(&handle, GPU(StreamDefault)), "create a stream");
  while (!newest.compare_exchange_weak(older, this)) {
  }
}

bool Stream::any_is_busy() {
  for (const Stream *stream = newest; stream; stream = stream->older)
    if (stream->issued > stream->completed) return true;
  return false;
}

void Stream::finish_all(const Site &site) {
  for (Stream *stream = newest; stream; stream = stream->older)
    if (stream->issued > stream->completed) stream->synchronize(site);
}

void Stream::synchronize(const Site &site) {
  std::uint64_t sequence = issued;
  check(site, GPU(StreamSynchronize)(handle), finish_work);
  reached(sequence);
}

bool Stream::poll(const Site &site) {
  std::uint64_t sequence = issued;
  if (!is_ready(site, GPU(StreamQuery)(handle))) return false;
  if (sequence > completed) synchronize(site);
  return true;
}

bool Stream::follow(const Site &site, Mark &mark) {
  mark.await_issue();
  if (mark.known_done() || &mark.stream == this) return false;
  const GPU(Event_t) event = mark.recorded(site);
  select_device(site, device);
  check(site, GPU(StreamWaitEvent)(handle, event, 0), "order two streams");
  return true;
}

void Stream::reached(std::uint64_t sequence) {
  std::uint64_t known = completed;
  while (known < sequence && !completed.compare_exchange_weak(known, sequence)) {
  }
}

GPU(Event_t) Stream::take_event(const Site &site) {
  select_device(site, device);
  GPU(Event_t) event;
  Lock lock(events_mutex);
  if (idle_events.empty()) {
    check(site, GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)), "create an event");
    return event;
  }
  event = idle_events.back();
  idle_events.pop_back();
  return event;
}

} // namespace offramp_host

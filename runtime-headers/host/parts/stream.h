// Streams, and marks: the points in them that other work waits for.
#pragma once

#include "support.h"

#include <condition_variable>

namespace offramp_host {

class Stream;

// A mark is made under the table's lock, before the work that it follows is queued, and issued in the same runtime
// call. Marks wait only for earlier ones, so waiting for one to be issued cannot deadlock.
class Mark {
public:
  explicit Mark(Stream &in, bool is_of_synchronous_work = false) : stream(in), is_synchronous(is_of_synchronous_work) {}
  ~Mark();

  // Records the mark behind all that is now in the stream.
  void issue(const Site &site);
  // The same, but it costs no driver call until someone waits for it, who then waits for the stream's later work too.
  void issue_unrecorded();
  // Stands in for `issue` when the work is already complete.
  void complete();

  // What is known without asking the driver.
  bool is_issued() const { return sequence != unissued; }
  bool known_done() const;
  bool follows(const Mark &other) const;
  // Work that a poll finds complete is also waited for: only a wait makes CUDA show what kernels have printed.
  bool poll(const Site &site);
  void wait(const Site &site);

  Stream &stream;
  const bool is_synchronous;

private:
  friend class Stream;
  static constexpr std::uint64_t unissued = UINT64_MAX;

  void await_issue();
  // Needs the stream's `issuing`.
  void record(const Site &site);
  GPU(Event_t) recorded(const Site &site);

  std::atomic<std::uint64_t> sequence{unissued};
  GPU(Event_t) event = nullptr;
};

using MarkRef = std::shared_ptr<Mark>;

// Keeps the unfinished marks of `marks`, of which the newest in each stream is enough.
void add_latest(std::vector<MarkRef> &marks, const MarkRef &mark);

// Any thread may use a stream. Streams are never destroyed.
class Stream {
public:
  Stream(const Site &site, int on_device);

  // Whether any stream holds a mark that is not known to be done. It takes no lock.
  static bool any_is_busy();
  static void finish_all(const Site &site);

  void synchronize(const Site &site);
  bool poll(const Site &site);
  // Work queued from now on starts after `mark`. Returns whether that put anything in the stream.
  bool follow(const Site &site, Mark &mark);

  const int device;
  GPU(Stream_t) handle = nullptr;
  std::atomic<unsigned *> ticket{nullptr};
  Address results = 0; // Pinned memory. Only a host thread's own stream has any.
  // It may hold other work on pageable memory than our copies: the program's own, or a kernel's. Only the driver can
  // order a copy with that.
  std::atomic<bool> has_unseen_work{false};

private:
  friend class Mark;

  void reached(std::uint64_t sequence);
  GPU(Event_t) take_event(const Site &site);

  static inline std::atomic<Stream *> newest{nullptr};
  Stream *older = nullptr;

  std::mutex issuing; // Keeps sequence numbers in the stream's order.
  std::condition_variable issued_one;
  std::atomic<std::uint64_t> issued{0}, completed{0};
  std::mutex events_mutex;
  std::vector<GPU(Event_t)> idle_events;
};

} // namespace offramp_host

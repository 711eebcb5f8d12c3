#include "scheduler.h"

#include "counters.h"
#include "races.h"

#include <fenv.h>

namespace offramp_sim {

namespace {

class ThreadQueue {
public:
  bool empty() const { return head == tail; }
  void push(Thread &thread) { at(tail++) = &thread; }
  Thread *pop() { return at(head++); }
  Thread *pop_any() {
    Thread *&chosen = at(head + static_cast<unsigned>(random_below(tail - head)));
    Thread *thread = chosen;
    chosen = pop();
    return thread;
  }

private:
  Thread *&at(unsigned position) { return ring[position % max_block_threads]; }
  Thread *ring[max_block_threads];
  unsigned head, tail;
};

// Woken threads go before new ones, which keeps few stacks in use and lets one warp get as far ahead of the next as it
// can. Under a seed they take their chances together. Either way, threads that have yielded go last.
ThreadQueue ready, yielded;
unsigned next_to_start;

uint64_t blocks_left, block_count, block_step;
Context host_context;
Thread *starting; // The first thread of the fibre that is being entered.

uint64_t volume(Index size) { return uint64_t{size.x} * size.y * size.z; }

bool coprime(uint64_t a, uint64_t b) { return b ? coprime(b, a % b) : a == 1; }

// A step that is coprime to the count visits every block once, with no table.
void choose_block_order() {
  blocks_left = block_count = volume(grid_size);
  block_step = 1;
  grid.block = block_count - 1;
  if (!grid.seeded) return;
  grid.block = random_below(block_count);
  do block_step = 1 + random_below(block_count);
  while (!coprime(block_step, block_count));
}

void lay_out_threads() {
  for (unsigned warp = 0, id = 0; warp < grid.block_warps; warp++) {
    grid.warps[warp] = {};
    for (unsigned lane = 0; lane < grid.warp_size && id < grid.block_threads; lane++, id++) {
      Thread &thread = grid.threads[id];
      thread.index = unflatten(id, block_size);
      thread.id = id;
      thread.warp = warp;
      thread.lane = lane;
      grid.warps[warp].all |= thread.bit();
    }
  }
}

void begin_block() {
  blocks_left--;
  grid.block += block_step;
  if (grid.block >= block_count) grid.block -= block_count;
  block_index = unflatten(grid.block, grid_size);
  grid.live_threads = grid.block_threads;
  for (unsigned warp = 0; warp < grid.block_warps; warp++) grid.warps[warp].live = grid.warps[warp].all;
  if (grid.races) races::begin_block();
  begin_block_memory();
  counters::begin_block();
  grid.watched = grid.seeded || grid.races || grid.counting;
  next_to_start = 0;
  if (grid.seeded)
    while (next_to_start < grid.block_threads) ready.push(grid.threads[next_to_start++]);
}

// Null when the kernel is complete.
Thread *pick() {
  if (!grid.live_threads) {
    if (!blocks_left) return nullptr;
    begin_block();
  }
  if (!ready.empty()) return grid.seeded ? ready.pop_any() : ready.pop();
  if (next_to_start < grid.block_threads) return &grid.threads[next_to_start++];
  if (!yielded.empty()) return grid.seeded ? yielded.pop_any() : yielded.pop();
  report_unmet_threads();
}

void run_thread(Thread &thread, Fibre &fibre) {
  thread.fibre = &fibre;
  thread.stack = fibre.stack;
  thread.polls = 0;
  thread.lock_wanted = 0;
  thread.has_turn = false;
  thread_index = thread.index;
  if (grid.counting) counters::begin_thread(thread);
  mode.thread = &thread;
  grid.launch.kernel->run(grid.launch);
  mode.thread = nullptr;

  if (grid.races) races::settle();
  thread.fibre = nullptr;
  grid.live_threads--;
  grid.fruitless_polls = 0;
  Warp &warp = grid.warps[thread.warp];
  warp.live &= ~thread.bit();
  excuse_from_meetings(thread);
}

void transfer(Context &from, Thread *to);

// Runs new threads on one stack for as long as each returns without waiting.
void run_fibre() {
  Thread *thread = starting;
  Fibre &fibre = *thread->fibre;
  do run_thread(*thread, fibre);
  while ((thread = pick()) && !thread->fibre);
  give_back(fibre);
  transfer(fibre.context, thread);
}

void transfer(Context &from, Thread *to) {
  if (!to) return switch_context(from, host_context);
  if (!to->fibre) (starting = to)->fibre = &take_fibre(run_fibre);
  thread_index = to->index;
  switch_context(from, to->fibre->context);
}

} // namespace

void run_grid(const Launch &launch) {
  const Settings &asked = settings();
  grid.launch = launch;
  grid.device_bit = 1u << launch.device;
  grid.amd = asked.chip.amd;
  grid.alignment_mask = grid.amd ? 0 : ~uintptr_t{0};
  grid.seeded = asked.seeded;
  grid.races = asked.races;
  grid.warp_size = asked.chip.warp_size;
  grid.block_threads = static_cast<unsigned>(volume(launch.block));
  grid.block_warps = (grid.block_threads + grid.warp_size - 1) / grid.warp_size;
  grid_size = launch.grid;
  block_size = launch.block;
  lay_out_threads();
  choose_block_order();
  load_symbols(launch.device);
  watch_signals();
  counters::begin_grid();

  // A GPU knows nothing of the host's rounding, flushing or traps, and raises none of its flags.
  fenv_t hosts;
  if (executes_ptx) fegetenv(&hosts), fesetenv(FE_DFL_ENV);
  transfer(host_context, pick());
  if (executes_ptx) fesetenv(&hosts);
  end_grid_memory();
  counters::end_grid();
  if (grid.races) races::end_grid();
}

void suspend(Thread &thread) {
  if (grid.races) races::settle();
  if (Thread *next = pick(); next != &thread) transfer(thread.fibre->context, next);
}

void wake(Thread &thread) { ready.push(thread); }

void yield(Thread &thread) {
  yielded.push(thread);
  suspend(thread);
}

} // namespace offramp_sim

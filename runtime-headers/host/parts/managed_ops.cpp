// What directives do about managed memory, which is always present and never copied.
#include "op.h"

namespace offramp_host {
namespace {

std::mutex redirecting;

bool still_leads_there(const Table &table, Address pointer, const Attachment &attachment) {
  if (!managed_object(pointer).contains(pointer_range(pointer))) return false;
  const Address value = read_pointer(pointer);
  const EntryRef entry = table.match(value);
  const AllocationRef target = entry ? entry->allocation : attachment.stand_in;
  return target && value + target->offset == attachment.value;
}

void replace_pointer(Address pointer, Address from, Address to) {
  if (read_pointer(pointer) == from) std::memcpy(pointer_to(pointer), &to, sizeof to);
}

} // namespace

// A smaller piece is one page fault, which costs less than the call.
void prefetch(Op &op, Move move, const Piece &piece) {
  if (!op.device->shares_managed_memory || piece.host.bytes() < ManagedHeap::granule) return;
  op.work.add({move, piece.name, piece.host.begin, piece.host.begin, piece.host.bytes()});
}

ManagedLaunch::ManagedLaunch(Op &of) : op(of) {
  if (!heap_is_managed()) return;
  Table &table = op.device->table;
  auto &attachments = table.managed->allocation->attachments;
  if (Lock lock(table.mutex); attachments.empty()) return;
  turn = std::unique_lock<std::mutex>(redirecting);
  Stream::finish_all(op.site);
  Lock lock(table.mutex);
  for (auto next = attachments.begin(); next != attachments.end();) {
    const auto &[pointer, attachment] = *next;
    if (!still_leads_there(table, pointer, attachment)) {
      next = attachments.erase(next);
      continue;
    }
    const Redirection &made = redirections.emplace_back(Redirection{pointer, read_pointer(pointer), attachment.value});
    replace_pointer(made.pointer, made.host, made.device);
    ++next;
  }
}

ManagedLaunch::~ManagedLaunch() {
  if (!redirections.empty() || (heap_is_managed() && !op.device->shares_managed_memory)) op.work.await();
  for (const Redirection &made : redirections) replace_pointer(made.pointer, made.device, made.host);
}

} // namespace offramp_host

// From list items to pieces: sections, pointers to follow, and mappers. Mappers are the program's code, so no lock is
// held here.
#include "op.h"

#include <utility>

namespace offramp_host {
namespace {

constexpr unsigned inherited_flags =
    OFFRAMP_ALWAYS | OFFRAMP_PRESENT | OFFRAMP_IF_PRESENT | OFFRAMP_DELETE | OFFRAMP_IMPLICIT;

// Runs of `bytes` bytes. The first starts at `offset`; `repeats` are innermost first.
struct Shape {
  Address offset = 0;
  size_t bytes = 0;
  std::vector<Repeat> repeats;
};

class Expansion {
public:
  explicit Expansion(Op &of) : op(of), item(of.item), end(of.sections.size()) {}

  void run() {
    Piece piece;
    piece.flags = item.flags;
    piece.name = item.name;
    piece.from_mapper = op.in_mapper;
    piece.is_section = item.first_section < end;
    if (item.flags & OFFRAMP_ATTACH_ONLY) return add_attach(piece);
    if (item.first_section < end && op.sections[item.first_section].is_pointer) {
      add_container_pointer(piece);
      piece.pointer_container = item.container;
      return follow(piece, item.object.begin, item.pointee, item.first_section);
    }
    piece.flags &= ~OFFRAMP_HOLDER;
    piece.is_member = item.container != 0;
    piece.base = piece.is_member ? item.container : item.object.begin;
    piece.pointer = item.container_pointer;
    narrow(piece, item.object, item.first_section);
  }

private:
  void add_attach(Piece piece) {
    piece.role = Role::Attach;
    piece.pointer = item.object.begin;
    piece.pointer_container = item.container;
    piece.base = item.pointee;
    piece.host = {piece.base, piece.base};
    op.pieces.push_back(piece);
  }

  // A kernel reaches a member pointer through the pointer to its container.
  void add_container_pointer(Piece piece) {
    if (!item.container_pointer || !piece.has(OFFRAMP_HOLDER)) return;
    piece.flags &= OFFRAMP_DELETE;
    piece.role = Role::Attach;
    piece.pointer = item.container_pointer;
    piece.base = item.container;
    piece.host = {item.object.begin, item.object.begin};
    op.pieces.push_back(piece);
  }

  void follow(Piece piece, Address pointer, Address value, size_t first) {
    piece.pointer = pointer;
    piece.base = value;
    piece.is_member = false;
    piece.host = {value, value};
    if (value) return narrow(piece, piece.host, first);
    op.pieces.push_back(piece);
  }

  // Applies the sections from `first` up to the next one that follows pointers.
  void narrow(Piece piece, Range object, size_t first) {
    size_t last = std::min(first + 1, end);
    while (last < end && !op.sections[last].is_pointer) last++;
    const Shape shape = shape_of(object, first, last);
    const Address begin = object.begin + shape.offset;
    piece.host = {begin, begin + shape.bytes};
    if (!shape.repeats.empty()) op.scattered = item.name;
    add_runs(piece, shape, shape.repeats.size(), last);
  }

  void add_runs(Piece piece, const Shape &shape, size_t levels, size_t next) {
    if (levels == 0) return add_run(piece, next);
    const Repeat repeat = shape.repeats[levels - 1];
    if (levels == 1 && next == end && !item.mapper) {
      piece.rows = repeat.count;
      piece.pitch = repeat.pitch;
      return op.pieces.push_back(piece);
    }
    for (size_t index = 0; index < repeat.count; index++) {
      add_runs(piece, shape, levels - 1, next);
      piece.host = {piece.host.begin + repeat.pitch, piece.host.end + repeat.pitch};
    }
  }

  void add_run(const Piece &piece, size_t next) {
    op.pieces.push_back(piece);
    if (next < end) {
      op.pieces.back().role = Role::Pointers;
      op.pieces.back().flags = (piece.flags & ~(OFFRAMP_FROM | OFFRAMP_ALWAYS | OFFRAMP_ZERO)) | OFFRAMP_TO;
      Piece row = piece;
      row.flags &= ~OFFRAMP_HOLDER;
      row.pointer_container = 0;
      for (Address at = piece.host.begin; at < piece.host.end; at += sizeof at) follow(row, at, read_pointer(at), next);
    } else if (item.mapper && item.mapper_element_bytes) {
      // The elements get storage as a whole; the mapper says what is copied.
      op.pieces.back().flags &= ~OFFRAMP_TOFROM;
      run_mapper(piece.host);
    }
  }

  void run_mapper(Range elements) {
    const unsigned outer_flags = std::exchange(op.mapped_flags, item.flags);
    const bool was_in_mapper = std::exchange(op.in_mapper, true);
    for (Address element = elements.begin; element < elements.end; element += item.mapper_element_bytes) {
      item.mapper(&op, pointer_to(element));
      complete_items(op);
    }
    op.mapped_flags = outer_flags;
    op.in_mapper = was_in_mapper;
  }

  size_t product(size_t count, size_t bytes) const {
    size_t result;
    if (__builtin_mul_overflow(count, bytes, &result) || result > SIZE_MAX / 2)
      fail(op.site, "the section of '%s' is larger than any object", item.name);
    return result;
  }

  size_t length_of(const Section &section, size_t array_bytes) const {
    if (section.stride < 1)
      fail(op.site, "the section of '%s' has the stride %lld", item.name, static_cast<long long>(section.stride));
    offramp_int length = section.length;
    if (length == OFFRAMP_TO_END) {
      if (section.is_pointer) fail(op.site, "the section of the pointer '%s' needs a length", item.name);
      const offramp_int rest = array_bytes / std::max<size_t>(section.element_bytes, 1) - section.lower;
      length = rest > 0 ? (rest - 1) / section.stride + 1 : rest;
    }
    if (length < 0) fail(op.site, "the section of '%s' has the length %lld", item.name, static_cast<long long>(length));
    return length;
  }

  Shape shape_of(Range object, size_t first, size_t last) const {
    Shape shape;
    shape.bytes = first == last ? object.bytes() : op.sections[last - 1].element_bytes;
    for (size_t index = last; index-- > first;) {
      const Section &section = op.sections[index];
      const size_t length = length_of(section, index == first ? object.bytes() : op.sections[index - 1].element_bytes);
      const size_t pitch = product(section.stride, section.element_bytes);
      shape.offset += section.lower * section.element_bytes;
      if (length == 0 || (shape.repeats.empty() && shape.bytes == pitch))
        shape.bytes = product(length, shape.bytes);
      else if (length > 1)
        shape.repeats.push_back({length, pitch});
    }
    if (shape.bytes == 0) shape.repeats.clear();
    return shape;
  }

  Op &op;
  const Item item;
  const size_t end;
};

} // namespace

bool complete_items(Op &op) {
  if (op.has_item) {
    op.has_item = false;
    const size_t first_section = op.item.first_section;
    Expansion(op).run();
    op.sections.resize(first_section);
  }
  return offramp_offloads(&op) && !memory_is_unified();
}

void order_pieces(Op &op) {
  if (op.scattered) fail(op.site, "the section of '%s' is not contiguous", op.scattered);
  std::sort(op.pieces.begin(), op.pieces.end(), [](const Piece &a, const Piece &b) {
    if (a.host.begin != b.host.begin) return a.host.begin < b.host.begin;
    if (a.host.end != b.host.end) return a.host.end > b.host.end;
    // Of equal pieces the first gives the entry its base, so it should be the one that a kernel starts from.
    return a.from_mapper != b.from_mapper ? b.from_mapper : a.base < b.base;
  });
}

} // namespace offramp_host

using namespace offramp_host;

void offramp_item(offramp_op *op, unsigned flags, const char *name, offramp_address address, offramp_size bytes) {
  if (!complete_items(*op) || !address) return;
  // Inside a mapper, data moves only in the directions that both the clause and the mapper name.
  flags = (flags & (op->mapped_flags | ~OFFRAMP_TOFROM)) | (op->mapped_flags & inherited_flags);
  op->has_item = true;
  op->item = {};
  op->item.flags = flags;
  op->item.name = name;
  op->item.object = {address_of(address), address_of(address) + bytes};
  op->item.first_section = op->sections.size();
  if (bytes > SIZE_MAX / 2) fail(op->site, "'%s' is larger than any object: %zu bytes", name, bytes);
  if (flags & OFFRAMP_ATTACH_ONLY) op->item.pointee = read_pointer(address_of(address));
}

void offramp_section(offramp_op *op, int is_pointer, offramp_size element_bytes, offramp_int lower, offramp_int length,
                     offramp_int stride) {
  if (!op->has_item) return;
  if (is_pointer && op->sections.size() == op->item.first_section)
    op->item.pointee = read_pointer(op->item.object.begin);
  op->sections.push_back({is_pointer != 0, element_bytes, lower, length, stride});
}

void offramp_within(offramp_op *op, offramp_address container, offramp_address pointer) {
  op->item.container = address_of(container);
  op->item.container_pointer = address_of(pointer);
}

void offramp_use_mapper(offramp_op *op, offramp_mapper mapper, offramp_size element_bytes) {
  op->item.mapper = mapper;
  op->item.mapper_element_bytes = element_bytes;
}

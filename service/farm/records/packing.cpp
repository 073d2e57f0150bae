#include "service/farm/records/packing.hpp"

#include <zlib.h>

#include <cstring>
#include <new>
#include <type_traits>

namespace pondwatch::feeding {
namespace {

// Appends values to the bytes or, with `unpacking`, fills them from there. One walk serves both ways, so the two cannot
// disagree. Structs are taken apart by structured bindings, which stop compiling when a field is added.
struct FieldCopier {
  std::string& bytes;
  bool unpacking = false;
  std::size_t offset = 0;
  std::uint64_t last_ms = 0;

  void operator()(auto&... values) { (copy(values), ...); }

  void copy_bytes(void* data, std::size_t size) {
    if (unpacking) {
      std::memcpy(data, &bytes[offset], size);
      offset += size;
    } else {
      bytes.append(static_cast<const char*>(data), size);
    }
  }
  std::size_t copy_size(std::size_t size) {
    auto short_size = static_cast<std::uint32_t>(size);
    copy(short_size);
    return short_size;
  }

  template <class T>
  void copy(T& value) {
    if constexpr (requires { value.each_field(*this); }) {
      value.each_field(*this);
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "it needs an overload");
      copy_bytes(&value, sizeof value);
    }
  }
  // As the step from the time before, since steps repeat and so compress.
  void copy(Time& time) {
    auto step = static_cast<std::uint64_t>(to_epoch_ms(time)) - last_ms;
    copy(step);
    last_ms += step;
    time = from_epoch_ms(static_cast<std::int64_t>(last_ms));
  }
  void copy(std::string& text) {
    text.resize(copy_size(text.size()));
    copy_bytes(text.data(), text.size());
  }
  template <class T>
  void copy(std::optional<T>& value) {
    bool present = value.has_value();
    copy(present);
    if (present && unpacking) value = T{};
    if (present) copy(*value);
  }
  template <class First, class Second>
  void copy(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void copy(std::vector<T>& items) {
    items.resize(copy_size(items.size()));
    for (auto& item : items) copy(item);
  }
  template <class Item>
  void copy_as_list(auto& sorted) {
    std::vector<Item> items(sorted.begin(), sorted.end());
    copy(items);
    if (unpacking) sorted.insert(items.begin(), items.end());
  }
  template <class... Alternatives>
  void copy(std::variant<Alternatives...>& value) {
    static const std::array<std::variant<Alternatives...>, sizeof...(Alternatives)> blanks{Alternatives{}...};
    const auto index = copy_size(value.index());
    if (unpacking) value = blanks.at(index);
    std::visit(*this, value);
  }

  // clang-format off
  void copy(record::Population& value) { auto& [a, b] = value; (*this)(a, b); }
  void copy(record::Maintenance& value) { auto& [a, b] = value; (*this)(a, b); }
  void copy(record::Calibration& value) { auto& [a, b, c] = value; (*this)(a, b, c); }
  void copy(record::Lab& value) { auto& [a] = value; copy_as_list<std::pair<std::string, double>>(a); }
  void copy(Record& value) { auto& [a, b, c, d, e, f, g] = value; (*this)(a, b, c, d, e, f, g); }
  void copy(StoredRecord& value) { auto& [a, b, c, d, e] = value; (*this)(a, b, c, d, e); }
  void copy(Adjustment& value) { auto& [a, b] = value; (*this)(a, b); }
  void copy(FeedCommand& value) { auto& [a, b, c, d, e, f, g, h, i] = value; (*this)(a, b, c, d, e, f, g, h, i); }
  void copy(FeedResult& value) { auto& [a, b, c, d] = value; (*this)(a, b, c, d); }
  void copy(Meal& value) { auto& [a, b, c] = value; (*this)(a, b, c); }
  // These two would fit as they are, but their padding does not compress.
  void copy(RationInputs& value) { auto& [a, b, c, d, e, f, g] = value; (*this)(a, b, c, d, e, f, g); }
  void copy(Eaten& value) { auto& [a, b, c, d] = value; (*this)(a, b, c, d); }
  void copy(std::set<std::string, std::less<>>& ids) { copy_as_list<std::string>(ids); }
  void copy(PondRecords::Kept& value) { auto& [a, b, c, d, e, f, g, h, i] = value; (*this)(a, b, c, d, e, f, g, h, i); }
  // clang-format on

  void copy(RecordVersions& versions) {
    auto contents = versions.contents();
    auto& [live, replaced, entries] = contents;
    (*this)(live, replaced, entries);
    if (unpacking) versions = RecordVersions::from(std::move(contents));
  }
};

Bytef* as_zlib_bytes(char* text) { return reinterpret_cast<Bytef*>(text); }
const Bytef* as_zlib_bytes(const char* text) { return reinterpret_cast<const Bytef*>(text); }

}  // namespace

// The size of the plain bytes comes first. Given room enough, zlib fails only for lack of memory.
PondRecords::Packed pack(PondRecords::Kept kept) {
  std::string plain;
  FieldCopier{plain}(kept);
  const uLong plain_size = plain.size();
  auto size = compressBound(plain_size);
  std::string packed(sizeof plain_size + size, 0);
  std::memcpy(packed.data(), &plain_size, sizeof plain_size);
  const auto status = compress2(as_zlib_bytes(&packed[sizeof plain_size]), &size, as_zlib_bytes(plain.data()),
                                plain_size, Z_DEFAULT_COMPRESSION);
  if (status != Z_OK) throw std::bad_alloc();
  return std::make_shared<const std::string>(packed.substr(0, sizeof plain_size + size));
}

PondRecords::Kept unpack(const std::string& packed) {
  uLong size = 0;
  std::memcpy(&size, packed.data(), sizeof size);
  std::string plain(size, 0);
  const auto status =
      uncompress(as_zlib_bytes(plain.data()), &size, as_zlib_bytes(&packed[sizeof size]), packed.size() - sizeof size);
  if (status != Z_OK) throw std::bad_alloc();
  PondRecords::Kept kept;
  FieldCopier{.bytes = plain, .unpacking = true}(kept);
  return kept;
}

}  // namespace pondwatch::feeding

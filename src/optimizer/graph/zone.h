// The memory of one compilation: allocated by bumping a pointer, and freed all at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>

namespace siphon::optimizer {

class Zone {
 public:
  Zone() = default;
  ~Zone();
  Zone(const Zone&) = delete;

  void* Allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - top_)) Grow(bytes);
    top_ += bytes;
    return top_ - bytes;
  }
  template <typename T, typename... Args>
  T* New(Args&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (Allocate(sizeof(T))) T{static_cast<Args&&>(arguments)...};
  }
  // The elements are all zero bytes.
  template <typename T>
  std::span<T> NewArray(size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    void* items = Allocate(sizeof(T) * count);
    if (count != 0) std::memset(items, 0, sizeof(T) * count);
    return {static_cast<T*>(items), count};
  }
  template <typename T>
  std::span<std::remove_const_t<T>> Copy(std::span<T> original) {
    auto* items = static_cast<std::remove_const_t<T>*>(Allocate(original.size_bytes()));
    std::copy(original.begin(), original.end(), items);
    return {items, original.size()};
  }

 private:
  void Grow(size_t bytes);

  char* top_ = nullptr;
  char* end_ = nullptr;
  void* chunks_ = nullptr;
};

// A copy shares the elements.
template <typename T>
class ZoneVector {
 public:
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](int i) const { return items_[i]; }
  T& back() const { return items_[size_ - 1]; }
  std::span<T> span() const { return {begin(), end()}; }
  // -1 if it is not there.
  int IndexOf(const auto& item) const {
    const T* found = std::find(begin(), end(), item);
    return found == end() ? -1 : static_cast<int>(found - items_);
  }

  void Reserve(Zone& zone, int capacity) {
    if (capacity <= capacity_) return;
    T* larger = static_cast<T*>(zone.Allocate(sizeof(T) * capacity));
    std::copy(begin(), end(), larger);
    items_ = larger;
    capacity_ = capacity;
  }
  void Add(Zone& zone, T item) {
    if (size_ == capacity_) Reserve(zone, std::max(2, 2 * size_));
    items_[size_++] = item;
  }
  void RemoveAt(int i) {
    std::copy(items_ + i + 1, end(), items_ + i);
    --size_;
  }
  void Truncate(int size) { size_ = size; }

 private:
  T* items_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
};

// A copy shares the bits.
class BitSet {
 public:
  BitSet() = default;
  BitSet(Zone& zone, int size) : words_(zone.NewArray<uint64_t>((size + 63) / 64)) {}

  bool Has(int i) const { return words_[i / 64] >> (i % 64) & 1; }
  void Add(int i) { words_[i / 64] |= uint64_t{1} << (i % 64); }
  void Remove(int i) { words_[i / 64] &= ~(uint64_t{1} << (i % 64)); }
  void Clear() { std::ranges::fill(words_, 0); }
  void CopyFrom(const BitSet& other) { std::ranges::copy(other.words_, words_.begin()); }
  // Whether that added anything.
  bool AddAll(const BitSet& other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<int>(i * 64 + __builtin_ctzll(rest)));
      }
    }
  }

 private:
  std::span<uint64_t> words_;
};

}  // namespace siphon::optimizer

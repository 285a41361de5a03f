// Tells when a program has gone quiet with memory to give back. Times are in nanoseconds.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

class IdleWatch {
 public:
  // A program is idle if it has had next to no collections in such a time.
  static constexpr int64_t kPeriod = 20'000'000'000;

  // Less is not worth a thread.
  static bool HasMuchToReturn();

  explicit IdleWatch(int64_t now);

  int64_t NanosLeft(int64_t now) const;
  bool IsTimeToReturn(int64_t now);
  // `work` is the processor time that it took.
  void AfterReturning(int64_t now, int64_t work);

 private:
  int64_t since_;
  int64_t collections_;
  // As the last return left things.
  int64_t returned_at_ = 0;
  int64_t rests_until_ = 0;
  size_t kept_bytes_ = 0;
  size_t taken_bytes_ = 0;
};

}  // namespace siphon

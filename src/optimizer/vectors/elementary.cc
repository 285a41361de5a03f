// The logarithm and the tanh of floats are computed in doubles, with shorter series and no care for
// extremes.
#include "optimizer/vectors/elementary.h"

#include <limits>
#include <numbers>

#include "codegen/processor_features.h"

namespace siphon::optimizer {
namespace {

using enum VectorOp;

constexpr int64_t kBias = 1023;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Precision {
  int fraction_bits;
  // ln 2 in two parts. The first is so short that its product with any exponent is exact.
  double ln2_high, ln2_low;
  // A sum with it is a whole number, which also stands in its lowest bits.
  double rounder;
};
constexpr Precision kOfFloats{23, 0x1.62e4p-1, 0x1.7f7d1cp-20, 0x1.8p23};
constexpr Precision kOfDoubles{52, 0x1.62e42fee00000p-1, 0x1.a39ef35793c76p-33, 0x1.8p52};

class Series {
 public:
  Series(VectorMaker& make, Shape reals, bool is_for_floats)
      : make_(make), reals_(reals), integers_(reals.integral()), is_for_floats_(is_for_floats) {}

  Node* Of(Elementary function, Node* x) {
    return function == Elementary::kExp ? Exp(x) : function == Elementary::kLog ? Log(x) : Tanh(x);
  }

 private:
  // e^x = 2^k * (1 + rest), where `rounded` is k plus the rounder.
  struct Reduced {
    Node* rounded;
    Node* k;
    Node* rest;
  };

  bool has_doubles() const { return reals_.lane == BasicType::kDouble; }
  Node* Real(double value) {
    return make_.Splat(reals_, has_doubles() ? std::bit_cast<int64_t>(value)
                                             : std::bit_cast<int32_t>(static_cast<float>(value)));
  }
  Node* Long(int64_t value) { return make_.Splat(integers_, value); }
  Node* Reals(VectorOp op, Node* a, Node* b) { return make_.Binary(op, reals_, a, b); }
  Node* Integers(VectorOp op, Node* a, Node* b) { return make_.Binary(op, integers_, a, b); }
  Node* MultiplyAdd(Node* a, Node* b, Node* c) { return make_.MultiplyAdd(reals_, a, b, c); }
  Node* Where(Condition condition, Node* a, Node* b, Node* if_true, Node* if_false) {
    return make_.Blend(reals_, if_false, if_true, make_.Compare(condition, reals_, a, b));
  }
  // NaN stays.
  Node* Clamp(Node* x, double bound) {
    return Reals(kGreater, Real(-bound), Reals(kLesser, Real(bound), x));
  }
  // Of the number in the lowest bits.
  Node* PowerOfTwo(Node* exponent) {
    return Integers(kAdd, make_.Shift(kShl, integers_, exponent, own_.fraction_bits), Real(1));
  }
  Node* Polynomial(Node* x, int degree, FunctionRef<double(int)> coefficient) {
    Node* sum = Real(coefficient(degree));
    while (degree-- > 0) sum = MultiplyAdd(sum, x, Real(coefficient(degree)));
    return sum;
  }

  Reduced ReduceExp(Node* x) {
    Node* rounded = MultiplyAdd(x, Real(std::numbers::log2e), Real(own_.rounder));
    Node* k = Reals(kSub, rounded, Real(own_.rounder));
    Node* r = MultiplyAdd(k, Real(-own_.ln2_low), MultiplyAdd(k, Real(-own_.ln2_high), x));
    Node* tail = Polynomial(r,
                            !has_doubles()   ? 6
                            : is_for_floats_ ? 7
                                             : 11,
                            [](int power) {
                              double factorial = 1;
                              for (int i = 2; i <= power + 2; ++i) factorial *= i;
                              return 1 / factorial;
                            });
    return {rounded, k, MultiplyAdd(Reals(kMul, r, r), tail, r)};
  }

  Node* Exp(Node* x) {
    const Reduced parts = ReduceExp(Clamp(x, has_doubles() ? 800 : 120));
    Node* result = Reals(kAdd, parts.rest, Real(1));
    // In two steps, since 2^k itself may be out of range.
    Node* half = MultiplyAdd(parts.k, Real(0.5), Real(own_.rounder));
    result = Reals(kMul, result, PowerOfTwo(half));
    return Reals(kMul, result, PowerOfTwo(Integers(kSub, parts.rounded, half)));
  }

  // (e^2x - 1) / (e^2x + 1), with no cancellation near 0.
  Node* Tanh(Node* x) {
    Node* size = make_.Unary(kAbs, reals_, x);
    const Reduced parts = ReduceExp(Reals(kLesser, Real(40), Reals(kAdd, size, size)));
    Node* power = PowerOfTwo(parts.rounded);
    Node* less_one = MultiplyAdd(power, parts.rest, Reals(kSub, power, Real(1)));
    Node* result = Reals(kDiv, less_one, Reals(kAdd, less_one, Real(2)));
    return Reals(kOr, result, Reals(kAnd, x, Real(-0.0)));
  }

  // x = 2^k * (1 + f), with 1 + f within a factor of sqrt 2 of 1. The logarithm of that is twice
  // atanh s for s = f / (2 + f), summed so that f itself comes in last.
  Node* Log(Node* x) {
    Node* normal = x;
    Node* offset = Real(own_.rounder + kBias);
    if (!is_for_floats_) {
      Node* is_tiny = make_.Compare(Condition::kLess, reals_, x, Real(0x1p-1022));
      normal = make_.Blend(reals_, x, Reals(kMul, x, Real(0x1p54)), is_tiny);
      offset = Reals(kAdd, offset, Reals(kAnd, is_tiny, Real(54)));
    }
    constexpr auto kLowest = std::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
    Node* moved = Integers(kAdd, normal, Long((kBias << own_.fraction_bits) - kLowest));
    Node* biased = make_.Shift(kUshr, integers_, moved, own_.fraction_bits);
    Node* k = Reals(kSub, Integers(kAdd, biased, Real(own_.rounder)), offset);
    Node* fraction = Integers(kAnd, moved, Long((int64_t{1} << own_.fraction_bits) - 1));
    Node* f = Reals(kSub, Integers(kAdd, fraction, Long(kLowest)), Real(1));

    Node* s = Reals(kDiv, f, Reals(kAdd, f, Real(2)));
    Node* square = Reals(kMul, s, s);
    Node* series = Polynomial(square, is_for_floats_ ? 5 : 10,
                              [](int power) { return 2.0 / (2 * power + 3); });
    Node* half_square = Reals(kMul, Reals(kMul, f, f), Real(0.5));
    Node* small = MultiplyAdd(s, MultiplyAdd(series, square, half_square),
                              Reals(kMul, k, Real(own_.ln2_low)));
    Node* result =
        MultiplyAdd(k, Real(own_.ln2_high), Reals(kSub, f, Reals(kSub, half_square, small)));

    result = Where(Condition::kLess, x, Real(kInfinity), result, x);
    result = Where(Condition::kEqual, x, Real(0), Real(-kInfinity), result);
    return Where(Condition::kLess, x, Real(0), Real(std::numeric_limits<double>::quiet_NaN()),
                 result);
  }

  VectorMaker& make_;
  const Shape reals_;
  const Shape integers_;
  const bool is_for_floats_;
  const Precision& own_ = has_doubles() ? kOfDoubles : kOfFloats;
};

}  // namespace

std::optional<Elementary> FindElementary(std::string_view name, Shape shape) {
  if (name == "EXP") return Elementary::kExp;
  if (name == "LOG") return Elementary::kLog;
  if (name == "TANH" && shape.lane == BasicType::kFloat) return Elementary::kTanh;
  return {};
}

Node* MakeElementary(VectorMaker& make, Elementary function, Shape shape, Node* x) {
  if (shape.lane == BasicType::kDouble || function == Elementary::kExp)
    return Series(make, shape, shape.lane == BasicType::kFloat).Of(function, x);
  const Shape doubles = shape.With(BasicType::kDouble);
  if (doubles.bytes() <= std::max(shape.bytes(), PreferredVectorBytes())) {
    Node* result = Series(make, doubles, true).Of(function, make.Convert(shape, doubles.lane, x));
    return make.Convert(doubles, shape.lane, result);
  }
  const auto half = [&](Node* part) {
    const Shape wide = doubles.halved();
    Node* result =
        Series(make, wide, true).Of(function, make.Convert(shape.halved(), wide.lane, part));
    return make.Convert(wide, shape.lane, result);
  };
  Node* low = half(x);
  return make.Join(shape, low, half(make.UpperHalf(shape, x)));
}

}  // namespace siphon::optimizer

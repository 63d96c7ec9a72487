// A value that never changes, so that its copies can share one allocation.
#pragma once

#include <memory>
#include <utility>

namespace pmad {

template <typename Value>
class Shared {
 public:
  Shared() = default;
  // NOLINTNEXTLINE(*-explicit-*): it stands for the value
  Shared(Value value)
      : value_(value == Value() ? nullptr : std::make_shared<const Value>(std::move(value))) {}

  const Value& operator*() const {
    static const Value kEmpty{};
    return value_ ? *value_ : kEmpty;
  }
  const Value* operator->() const { return &**this; }
  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

  // Gives up its own allocation if the other has the same value.
  void share_if_equal(const Shared& other) {
    if (*this == other) value_ = other.value_;
  }

 private:
  std::shared_ptr<const Value> value_;  // null for the default value
};

}  // namespace pmad

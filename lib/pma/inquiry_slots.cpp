#include "pma/inquiry_slots.hpp"

#include <algorithm>

namespace pmad {

std::optional<inquiry::Part> InquirySlots::exchange(const inquiry::Part& asked, Time now) {
  Slot* slot = find_or_claim(asked, now);
  if (slot == nullptr) return std::nullopt;
  slot->used_at = now;
  const Stage stage = slot->stage;
  if (stage == Stage::answered) {
    return inquiry::Part{.id = asked.id,
                         .number = asked.number,
                         .total_size = static_cast<uint32_t>(slot->answer.size()),
                         .checksum = slot->checksum,
                         .text = inquiry::part_of(slot->answer, asked.number)};
  }
  if (stage == Stage::collecting && !asked.text.empty()) {
    std::ranges::copy(asked.text, &slot->question[asked.number * inquiry::kPartSize]);
    slot->parts_missing &= ~(1U << asked.number);
    if (slot->parts_missing == 0) {
      slot->stage = Stage::asked;
      when_asked_();
    }
  }
  return std::nullopt;
}

InquirySlots::Slot* InquirySlots::find_or_claim(const inquiry::Part& asked, Time now) {
  Slot* idlest = nullptr;
  for (Slot& slot : slots_) {
    if (slot.id == asked.id && slot.question_size == asked.total_size) return &slot;
    const Stage stage = slot.stage;
    const bool is_ours = stage == Stage::collecting || stage == Stage::answered;
    if (is_ours && (idlest == nullptr || slot.used_at < idlest->used_at)) idlest = &slot;
  }
  if (asked.text.empty() || idlest == nullptr || idlest->used_at > now - kHeldFor) return nullptr;
  idlest->stage = Stage::collecting;
  idlest->id = asked.id;
  idlest->question_size = asked.total_size;
  idlest->parts_missing = (1U << inquiry::parts_in(asked.total_size)) - 1;
  return idlest;
}

std::optional<InquirySlots::Question> InquirySlots::take_question() {
  for (size_t index = 0; index < kCount; ++index) {
    Slot& slot = slots_[index];
    if (slot.stage != Stage::asked) continue;
    slot.stage = Stage::being_answered;
    return Question{index, {slot.question.data(), slot.question_size}};
  }
  return std::nullopt;
}

void InquirySlots::give_answer(size_t slot, std::string answer) {
  slots_[slot].checksum = inquiry::checksum_of(answer);
  slots_[slot].answer = std::move(answer);
  slots_[slot].stage = Stage::answered;
}

}  // namespace pmad

#include <gmock/gmock.h>

#include "harness/process.hpp"
#include "sampling/ledger_store.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

StateKey key() { return {"11111111-2222-3333-4444-555555555555", Guid{0x0200000000010201}, 1}; }

// Every later pmad must go on reading this file.
std::string version_1() { return lab::read_text(PMAD_SOURCE_DIR "/tests/fuzz/seeds/state/version-1"); }

Ledger parsed(std::string_view text) { return parse_state(key(), text).value_or(Ledger{}); }

TEST(StateFile, Version1IsReadAndWritten) {
  const Ledger ledger = parsed(version_1());
  EXPECT_EQ(ledger.entries()[kXmitData], (Ledger::Entry{114, 24, {14, 28}, true, true}));
  EXPECT_EQ(format_state(key(), ledger), version_1());
}

TEST(StateFile, ReadsTheSameAfterAnEditorSavedIt) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : version_1()) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(parsed(text), parsed(version_1()));
}

TEST(StateFile, OfAnotherBootIsIgnoredAndOfAnotherPortRefused) {
  EXPECT_EQ(parse_state({"other", key().guid, 1}, version_1()), std::nullopt);
  EXPECT_THROW(parse_state({key().boot_id, key().guid, 2}, version_1()), std::runtime_error);
}

TEST(StateFile, NoChangedOrMissingCharacterPassesForACount) {
  const std::string good = version_1();
  for (size_t at = 0; at + 1 < good.size(); ++at) {
    EXPECT_THROW(parsed(good.substr(0, at)), std::runtime_error) << at;
    std::string changed = good;
    changed[at] = good[at] == '0' ? '1' : '0';
    EXPECT_THROW(parsed(changed), std::runtime_error) << at;
  }
}

// Returns the total of the first counter, and why storing it failed.
std::pair<uint64_t, std::string> record(LedgerStore& store, uint64_t reading) {
  std::pair<uint64_t, std::string> shown;
  store.update(
      daemon_log(), [&](Ledger& ledger) { ledger.absorb(all_at(reading)); },
      [&](const Ledger& ledger, const std::string& error) { shown = {ledger.totals()[0], error}; });
  return shown;
}

TEST(StateFile, AnOversizedOneIsSetAside) {
  const lab::TempDir folder;
  const std::string file = folder / "0200000000010201-1.state";
  lab::write_text(file, version_1() + std::string(kMaxStateFileSize, '\n'));
  LedgerStore store(folder.path(), key());
  EXPECT_EQ(record(store, 5).first, 5);
  EXPECT_TRUE(fs::exists(file + ".damaged"));
}

TEST(StateFile, ASecondDaemonWaitsItsTurnAndThenCarriesOn) {
  const lab::TempDir folder;
  auto first = std::make_unique<LedgerStore>(folder.path(), key());
  record(*first, 100);
  record(*first, 7);
  LedgerStore second(folder.path(), key());
  EXPECT_THAT(record(second, 7).second, testing::HasSubstr("another pmad"));
  first.reset();
  EXPECT_EQ(record(second, 8), std::pair(uint64_t{108}, std::string()));
}

}  // namespace
}  // namespace pmad

#include <gmock/gmock.h>

#include "base/checksum.hpp"
#include "harness/process.hpp"
#include "sampling/ledger_store.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

StateKey key(uint64_t location = 0xa) {
  return {"11111111-2222-3333-4444-555555555555", Guid{0x0200000000010201}, 1, location};
}

// Every later pmad must go on reading these files.
std::string file_of_version(int version) {
  return lab::read_text(fmt::format("{}/tests/fuzz/seeds/state/version-{}", PMAD_SOURCE_DIR, version));
}

Ledger parsed(std::string_view text) { return parse_state(text).ledger; }

TEST(StateFile, Version1OpensWhole) {
  const Ledger ledger = parsed(file_of_version(1));
  for (uint64_t row = 0; row < 22; ++row) {
    EXPECT_EQ(ledger.contents().entries[row],
              (Ledger::Entry{{{100 + row, 10 + row}, {}}, {row, 2 * row}, true, row >= 14}));
  }
  EXPECT_EQ(parsed(format_state(key(), ledger, {})), ledger);
}

TEST(StateFile, Version2IsReadAndWritten) {
  const auto [owner, ledger] = parse_state(file_of_version(2));
  EXPECT_EQ(owner, key());
  EXPECT_EQ(ledger.contents().totals_id, 0x1234);
  EXPECT_EQ(ledger.contents().entries[kXmitData], (Ledger::Entry{{{114, 24, 7}, {}}, {14, 28}, true, true}));
  EXPECT_EQ(ledger.contents().driver.at("out_of_buffer").count(), 4294967299);
  EXPECT_EQ(format_state(owner, ledger, Time{60s}), file_of_version(2));
}

TEST(StateFile, CountersAreFoundByNameAndANewOneDamagesNothing) {
  const std::string body = fmt::format(
      "pmad-state 2\nboot {}\nport 0x1 1 0x1\ntotals 0x1 counters 0\n"
      "PortRcvErrors 1 0 5 5 0 0 0\nPortNewThings 1 0 9 9 0 0 0\nSymbolErrorCounter 1 0 3 3 0 0 0 77\n",
      key().boot_id);
  const Ledger ledger = parsed(fmt::format("{}checksum {}\n", body, checksum(body)));
  EXPECT_EQ(names_of(ledger.known()), (std::vector<std::string_view>{"SymbolErrorCounter", "PortRcvErrors"}));
  EXPECT_EQ(ledger.totals()[kSymbolErrors], 3);
  EXPECT_EQ(ledger.totals()[kRcvErrors], 5);
}

TEST(StateFile, ReadsTheSameAfterAnEditorSavedIt) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : file_of_version(2)) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(parsed(text), parsed(file_of_version(2)));
}

TEST(StateFile, NoChangedOrMissingCharacterPassesForACount) {
  for (const std::string& good : {file_of_version(1), file_of_version(2)}) {
    for (size_t at = 0; at + 1 < good.size(); ++at) {
      EXPECT_THROW(parsed(good.substr(0, at)), std::runtime_error) << at;
      std::string changed = good;
      changed[at] = good[at] == '0' ? '1' : '0';
      EXPECT_THROW(parsed(changed), std::runtime_error) << at;
    }
  }
}

class StateFolder : public testing::Test {
 protected:
  // The total of the first counter, if one is shown, and what is wrong with the file.
  using Shown = std::pair<std::optional<uint64_t>, std::string>;

  // Twice, so that a fall is believed.
  Shown record(LedgerStore& store, uint64_t reading) {
    Shown shown;
    const auto absorb = [&](Ledger& ledger) {
      for (int round = 0; round < 2; ++round)
        ledger.absorb({.at = now_ += kFallMustLast, .readings = {reading}});
    };
    store.update(log_, absorb, [&](const Ledger* ledger, const std::string& error) {
      shown = {ledger != nullptr ? std::optional(ledger->totals()[0]) : std::nullopt, error};
    });
    return shown;
  }

  std::optional<uint64_t> total_after_restart(const StateKey& owner, uint64_t reading,
                                              bool guid_is_shared = false) {
    LedgerStore store(folder.path(), owner, guid_is_shared);
    return record(store, reading).first;
  }

  const lab::TempDir folder;
  const std::string file = folder / "0200000000010201-1.state";

 private:
  const Log log_ = daemon_log();
  Time now_ = Clock::now();
};

TEST_F(StateFolder, AFileOfVersion1IsTakenOver) {
  lab::write_text(file, file_of_version(1));
  EXPECT_EQ(total_after_restart(key(), 11), 101);
  EXPECT_THAT(lab::read_text(file), testing::StartsWith("pmad-state 2"));
  EXPECT_EQ(total_after_restart(key(), 12), 102);
}

TEST_F(StateFolder, AFileOfVersion1ThatTwoDevicesMayHaveWrittenIsLeftAlone) {
  lab::write_text(file, file_of_version(1));
  EXPECT_EQ(total_after_restart(key(), 11, true), 11);
  EXPECT_EQ(lab::read_text(file), file_of_version(1));
}

TEST_F(StateFolder, DevicesWithOneGuidKeepTheirOwnTotalsWhoeverComesFirst) {
  total_after_restart(key(1), 1000);
  EXPECT_EQ(total_after_restart(key(1), 0), 1000);
  EXPECT_EQ(total_after_restart(key(2), 10), 10);
  for (const bool both_are_here : {true, false}) {
    EXPECT_EQ(total_after_restart(key(2), 0, both_are_here), 10);
    EXPECT_EQ(total_after_restart(key(1), 0, both_are_here), 1000);
  }
}

TEST_F(StateFolder, AFileOfAnotherBootIsIgnored) {
  lab::write_text(file, file_of_version(2));
  StateKey later = key();
  later.boot_id = "other";
  EXPECT_EQ(total_after_restart(later, 11), 11);
  EXPECT_FALSE(fs::exists(file + ".damaged"));
}

TEST_F(StateFolder, AnOversizedFileOrAnotherPortsIsSetAside) {
  for (const std::string& text : {file_of_version(1) + std::string(kMaxStateFileSize, '\n'),
                                  format_state({key().boot_id, key().guid, 2}, {}, {})}) {
    lab::write_text(file, text);
    EXPECT_EQ(total_after_restart(key(), 5), 5);
    EXPECT_EQ(lab::read_text(file + ".damaged"), text);
  }
}

TEST_F(StateFolder, AFileThatCannotBeOpenedIsNoDamage) {
  total_after_restart(key(), 500);
  total_after_restart(key(), 3);
  fs::rename(file, folder / "away");
  fs::create_symlink(file, file);  // a loop, which even root cannot open
  LedgerStore store(folder.path(), key());
  EXPECT_THAT(record(store, 3), testing::Pair(std::nullopt, testing::HasSubstr("cannot read")));
  EXPECT_TRUE(fs::is_symlink(file));
  fs::rename(folder / "away", file);
  EXPECT_EQ(record(store, 3), Shown(503, ""));
}

TEST_F(StateFolder, ASecondDaemonWaitsItsTurnAndThenCarriesOn) {
  auto first = std::make_unique<LedgerStore>(folder.path(), key());
  record(*first, 100);
  record(*first, 7);
  LedgerStore second(folder.path(), key());
  EXPECT_THAT(record(second, 7).second, testing::HasSubstr("another pmad"));
  first.reset();
  EXPECT_EQ(record(second, 8), Shown(108, ""));
}

}  // namespace
}  // namespace pmad

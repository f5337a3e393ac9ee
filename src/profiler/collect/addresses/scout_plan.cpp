#include "collect/addresses/scout_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace coalesce {
namespace {

// Few warps that finish show more than many that are cut off, and up to about this many on each SM do not
// slow each other.
constexpr std::uint64_t first_warps_per_multiprocessor = 2;
constexpr std::uint64_t least_first_units = 8;
constexpr std::uint64_t whole_grid_factor = 4;

// What an instrumented SM gets through, as measured on an H100.
constexpr double requests_per_second_and_multiprocessor = 1.8e6;
// A launch that takes less than this when instrumented has every block counted, so its sectors are exact.
constexpr double most_seconds_for_every_block = 20e-3;
constexpr double seconds_for_more_blocks = 4e-3;
constexpr double no_deadline = 24 * 3600;
constexpr std::uint64_t most_parts = 4;
constexpr double log_places_per_sector = 1.6;

double requests_in(const std::vector<Instruction>& instructions) {
  double requests = 0;
  for (const Instruction& each : instructions) requests += static_cast<double>(each.traffic.value().requests);
  return requests;
}

double requests_in(const ScoutFindings& found) {
  double requests = 0;
  for (const auto& of_space : found.instructions) requests += requests_in(of_space);
  return requests;
}

double waves_of(const ScoutBrief& brief) {
  return std::ceil(static_cast<double>(brief.units) /
                   static_cast<double>(std::max<std::uint64_t>(brief.resident_units, 1)));
}

class Expedition {
 public:
  Expedition(const ScoutBrief& brief, const std::function<ScoutFindings(const ScoutPass&)>& run)
      : brief_(brief), run_(run) {}

  ScoutFindings explore() {
    if (brief_.must_finish) return with_whole_blocks();
    ScoutPass pass = first_pass();
    if (brief_.may_poll && !brief_.needs_earlier_blocks) {
      if (auto found = try_until_unstuck(pass)) return found->waits ? *found : with_more_blocks(pass, *found);
    }
    // If the scout is too slow, the rest of the time goes to one that leaves out its commonest accesses.
    constexpr double share_of_first = 0.5;
    pass.seconds = left_ * share_of_first;
    ScoutFindings found = send(pass);
    if (found.stops != table::deadline || brief_.all_blocks) return with_more_blocks(pass, std::move(found));
    if (requests_in(found) > 2 * requests_in(found.instructions[MemorySpace::global]))
      return with_all_global_accesses(pass, std::move(found));
    return with_last_accesses(pass, std::move(found));
  }

 private:
  // A full log is the one stop that more memory cures.
  ScoutFindings send(ScoutPass& pass) {
    for (;;) {
      ScoutFindings found = run_(pass);
      left_ -= found.seconds;
      if ((found.stops & table::log_full) == 0 || pass.log_sectors >= brief_.most_log_sectors || left_ <= 0)
        return found;
      pass.log_sectors = brief_.most_log_sectors;
      if (!brief_.all_blocks) pass.seconds = std::min(pass.seconds, left_ / static_cast<double>(pass.parts));
    }
  }

  ScoutPass first_pass() const {
    ScoutPass pass{.end = brief_.units,
                   .log_sectors = brief_.kept_log_sectors,
                   .counts_other_spaces = brief_.has_other_spaces};
    const std::uint64_t wanted = std::max(
        least_first_units, first_warps_per_multiprocessor * brief_.multiprocessors / brief_.warps_per_unit);
    // Blocks that take work from a queue would do it all, however few they were.
    const bool is_one_team =
        brief_.needs_all_blocks || (brief_.may_poll && brief_.units <= brief_.resident_units);
    if (is_one_team || brief_.units <= whole_grid_factor * wanted) return pass;
    take_about(wanted, brief_.needs_earlier_blocks, pass);
    return pass;
  }

  void take_about(std::uint64_t units, bool takes_first, ScoutPass& pass) const {
    pass.end = takes_first ? units : brief_.units;
    pass.stride_bits = takes_first ? 0 : std::bit_width(brief_.units / units) - 1;
  }

  // Whether more time brought only more polls.
  bool is_stuck(const ScoutFindings& shorter, const ScoutFindings& longer) const {
    const auto polls_in = [&](const ScoutFindings& found) {
      double polls = 0;
      for (const Instruction& each : found.instructions[MemorySpace::global]) {
        if (std::ranges::binary_search(brief_.polls, each.offset))
          polls += static_cast<double>(each.traffic->requests);
      }
      return polls;
    };
    // Another process may have had the GPU for much of the time, so the polls must show that there was more
    // of it.
    constexpr double least_growth = 1.5, noise = 1.1;
    return polls_in(longer) > least_growth * polls_in(shorter) &&
           requests_in(longer) - polls_in(longer) <= noise * (requests_in(shorter) - polls_in(shorter)) &&
           static_cast<double>(longer.footprint.read_bytes) <=
               noise * static_cast<double>(shorter.footprint.read_bytes);
  }

  // Blocks may wait for earlier ones, as in a scan, or for all others. Leaves in `pass` a choice with which
  // they get on. Returns none if that needs more time.
  std::optional<ScoutFindings> try_until_unstuck(ScoutPass& pass) {
    constexpr double short_seconds = 2e-3, longer_seconds = 6e-3;
    for (;;) {
      pass.seconds = short_seconds;
      ScoutFindings shorter = send(pass);
      if (shorter.stops != table::deadline) return shorter;
      pass.seconds = longer_seconds;
      ScoutFindings longer = send(pass);
      if (longer.stops != table::deadline) return longer;
      if (!is_stuck(shorter, longer)) return std::nullopt;
      if (pass.units() == brief_.units) {
        longer.waits = true;
        return brief_.can_be_answered ? std::optional(longer) : std::nullopt;
      }
      take_about(pass.stride_bits > 0 ? pass.units() : brief_.units, true, pass);
    }
  }

  // In place of a deadline there are few blocks, and a log with far more room than they need.
  ScoutFindings with_whole_blocks() {
    constexpr std::uint64_t few_units = 2;
    constexpr double margin = 8;
    ScoutPass pass{.seconds = no_deadline,
                   .log_sectors = brief_.most_log_sectors,
                   .counts_other_spaces = brief_.has_other_spaces};
    take_about(brief_.needs_all_blocks ? brief_.units : std::min(few_units, brief_.units), false, pass);
    ScoutFindings first = run_(pass);
    const double scale = static_cast<double>(brief_.units) / static_cast<double>(first.units);
    double written = 0;
    for (const Instruction& each : first.instructions[MemorySpace::global])
      written += each.kind == AccessKind::load ? 0 : scale * static_cast<double>(each.traffic->sectors);
    const bool is_quick =
        waves_of(brief_) * first.seconds < most_seconds_for_every_block || brief_.all_blocks;
    if (scale == 1 || first.stops != 0 || !is_quick ||
        margin * written > static_cast<double>(pass.log_sectors))
      return first;
    take_about(brief_.units, true, pass);
    return run_(pass);
  }

  // An instruction in a loop is taken to have got as far as the global accesses did.
  ScoutFindings with_all_global_accesses(ScoutPass pass, ScoutFindings stopped) {
    constexpr std::uint64_t least_iterations = 4;
    const double reached = requests_in(stopped.instructions[MemorySpace::global]);
    if (left_ <= 0 || reached == 0) return stopped;
    pass.counts_other_spaces = false;
    pass.seconds = left_;
    ScoutFindings found = send(pass);
    if (found.stops != 0) return stopped;
    const double scale = std::max(1.0, requests_in(found.instructions[MemorySpace::global]) / reached);
    for (const MemorySpace space : {MemorySpace::shared, MemorySpace::local}) {
      found.instructions[space] = std::move(stopped.instructions[space]);
      for (Instruction& each : found.instructions[space]) {
        Traffic& traffic = each.traffic.value();
        if (traffic.requests < least_iterations * found.units * brief_.warps_per_unit) continue;
        for (const auto count : traffic_counts)
          traffic.*count = std::llround(scale * static_cast<double>(traffic.*count));
      }
    }
    found.has_other_spaces = true;
    return found;
  }

  // Many long kernels read in a loop and write once, at the end.
  ScoutFindings with_last_accesses(ScoutPass pass, ScoutFindings stopped) {
    constexpr double most_share_of_writes = 0.05, least_requests_of_a_warp = 100;
    std::vector<Instruction>& reached = stopped.instructions[MemorySpace::global];
    const auto was_reached = [&](std::uint64_t offset) {
      return std::ranges::count(reached, offset, &Instruction::offset) > 0;
    };
    double writes = 0;
    for (const Instruction& each : reached) {
      if (each.kind != AccessKind::load) writes += static_cast<double>(each.traffic.value().requests);
      // A warp may be waiting for one that has left, and must then meet a callback.
      if (each.kind == AccessKind::load && !std::ranges::binary_search(brief_.polls, each.offset))
        pass.skipped_loads.push_back(each.offset);
    }
    const auto warps = static_cast<double>(stopped.units * brief_.warps_per_unit);
    if (left_ <= 0 || requests_in(reached) < least_requests_of_a_warp * warps ||
        std::ranges::all_of(brief_.writes, was_reached) ||
        writes > most_share_of_writes * requests_in(reached))
      return stopped;
    pass.counts_other_spaces = false;
    pass.seconds = left_;
    ScoutFindings later = send(pass);
    for (Instruction& each : later.instructions[MemorySpace::global]) {
      if (was_reached(each.offset)) continue;
      stopped.finished.push_back(each.offset);
      reached.push_back(std::move(each));
    }
    return stopped;
  }

  ScoutFindings with_more_blocks(ScoutPass pass, ScoutFindings first) {
    if (first.units == brief_.units && first.stops == 0) return first;
    if (brief_.all_blocks) return with_every_block(pass, std::move(first));
    if (first.stops != 0 || first.seconds > most_seconds_for_every_block) return first;
    const double scale =
        static_cast<double>(brief_.units) / static_cast<double>(std::max<std::uint64_t>(first.units, 1));
    const double seconds =
        scale * requests_in(first) / (requests_per_second_and_multiprocessor * brief_.multiprocessors);
    const double places =
        log_places_per_sector * static_cast<double>(first.footprint.written_bytes) / sector_bytes;
    const auto most_places = static_cast<double>(brief_.most_log_sectors);
    const auto parts = static_cast<std::uint64_t>(places / most_places) + 1;
    const bool takes_first = pass.end < brief_.units;
    if (seconds <= most_seconds_for_every_block && parts <= (brief_.may_wait ? 1 : most_parts)) {
      pass.parts = parts;
      take_about(brief_.units, true, pass);
      pass.log_sectors = std::max(pass.log_sectors, static_cast<std::uint64_t>(places) / parts);
    } else {
      constexpr double most_share = 1.0 / 16, most_share_of_log = 0.25;
      const double share =
          std::min({seconds_for_more_blocks / seconds, most_share_of_log * most_places / places, most_share});
      if (share * scale < 2) return first;
      take_about(static_cast<std::uint64_t>(share * static_cast<double>(brief_.units) / 2) + 1, takes_first,
                 pass);
      pass.log_sectors = std::max(pass.log_sectors, static_cast<std::uint64_t>(share * places));
    }
    pass.seconds = std::min(left_, 3 * most_seconds_for_every_block) / static_cast<double>(pass.parts);
    ScoutFindings more = send(pass);
    return more.stops == 0 || requests_in(first) == 0 ? std::move(more) : std::move(first);
  }

  // A display's watchdog ends a launch after about two seconds.
  ScoutFindings with_every_block(ScoutPass pass, ScoutFindings first) {
    constexpr double seconds_under_watchdog = 0.5;
    constexpr std::uint64_t growth_of_parts = 4;
    take_about(brief_.units, true, pass);
    pass.seconds = brief_.has_watchdog ? seconds_under_watchdog : no_deadline;
    pass.log_sectors = brief_.most_log_sectors;
    for (;; pass.parts = std::min(growth_of_parts * pass.parts, brief_.units)) {
      ScoutFindings found = run_(pass);
      if (found.stops == 0) return found;
      const bool is_curable = (found.stops & ~(table::deadline | table::log_full)) == 0;
      const bool is_one_team = brief_.needs_all_blocks || (brief_.may_poll && first.units == brief_.units);
      if (!is_curable || pass.parts == brief_.units || is_one_team || brief_.needs_earlier_blocks)
        return first;
    }
  }

  const ScoutBrief& brief_;
  const std::function<ScoutFindings(const ScoutPass&)>& run_;
  double left_ = scout_deadline_seconds;
};

}  // namespace

std::uint64_t ScoutPass::units() const {
  const table::Blocks all{0, end, stride_bits};
  const std::uint64_t whole_stretches = end >> stride_bits;
  return whole_stretches + (all.has(all.unit_in(whole_stretches)) ? 1 : 0);
}

bool will_finish_in_time(const ScoutBrief& brief, double native_seconds) {
  constexpr double most_slowdown = 50;
  return most_slowdown * native_seconds / (brief.needs_all_blocks ? 1 : waves_of(brief)) <=
         scout_deadline_seconds;
}

ScoutFindings send_scouts(const ScoutBrief& brief,
                          const std::function<ScoutFindings(const ScoutPass&)>& run) {
  return Expedition(brief, run).explore();
}

}  // namespace coalesce

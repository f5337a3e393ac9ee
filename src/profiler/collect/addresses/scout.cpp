#include "collect/addresses/scout.hpp"

#include <bit>
#include <limits>

#include "collect/addresses/table_io.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

using table::Table;

// A generic access or an asynchronous copy takes a slot in each space, and the hash table needs gaps.
unsigned slot_bits_for(const KernelCode& code) {
  constexpr unsigned slots_per_access = 4, least_slots = 32;
  if (code.calls_other_sections) return table::most_slot_bits;
  return std::min<unsigned>(std::bit_width(slots_per_access * code.accesses.size() + least_slots),
                            table::most_slot_bits);
}

std::size_t counts_bytes(const table::Orders& orders) {
  return offsetof(table::Counts, slots) + (sizeof(table::Slot) << orders.slot_bits);
}

std::size_t totals_bytes(const table::Orders& orders) {
  return sizeof(table::Totals) << orders.slot_bits << table::shard_bits_for(orders.slot_bits);
}

// The first block of a unit.
std::uint64_t block_of(std::uint64_t unit, const Dim3& grid, const Dim3& cluster) {
  const std::uint64_t columns = grid.x / cluster.x, rows = grid.y / cluster.y;
  return (unit / columns / rows * cluster.z * grid.y + unit / columns % rows * cluster.y) * grid.x +
         unit % columns * cluster.x;
}

}  // namespace

Scout::Scout(const SampledLaunch& sample, const KernelCode& facts, ScoutCode& code, WritableMemory& writable,
             ScoutRoom& room, Table& table, const MonitorClient& monitor)
    : sample_(sample),
      facts_(facts),
      code_(code),
      writable_(writable),
      room_(room),
      table_(table),
      monitor_(monitor) {
  const auto required = [&](CUfunction_attribute which) {
    return static_cast<std::uint32_t>(std::max(function_attribute(sample.function, which), 1));
  };
  cluster_ = {required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
              required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
              required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  // The other attributes tie a launch to events and to other launches, or only tune it.
  for (const CUlaunchAttribute& each : sample.call.attributes) {
    const auto& size = each.value.clusterDim;
    if (each.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION || size.x * size.y * size.z == 0) continue;
    attributes_.push_back(each);
    cluster_ = {size.x, size.y, size.z};
  }
  const Dim3& grid = sample.call.grid;
  if (sample.call.threads() == 0 || grid.x % cluster_.x + grid.y % cluster_.y + grid.z % cluster_.z != 0)
    throw std::runtime_error("the launch failed");
}

void Scout::copy(std::size_t offset, std::size_t size, bool to_gpu) {
  const CUdeviceptr host = reinterpret_cast<CUdeviceptr>(&table_) + offset, gpu = room_.table() + offset;
  COALESCE_CHECK(cuMemcpyAsync, to_gpu ? gpu : host, to_gpu ? host : gpu, size, room_.stream());
  if (!to_gpu) COALESCE_CHECK(cuStreamSynchronize, room_.stream());
}

void Scout::clear(std::size_t offset, std::size_t size) const {
  COALESCE_CHECK(cuMemsetD8Async, room_.table() + offset, 0, size, room_.stream());
}

void Scout::give_orders(const ScoutPass& pass) {
  table::Orders& orders = table_.orders;
  orders.log = room_.log_for(pass.log_sectors);
  if (!facts_.can_be_stopped() && orders.log.capacity < pass.log_sectors)
    throw std::runtime_error("the GPU had too little free memory for a sample");
  orders.nanoseconds = static_cast<table::Count>(1e9 * std::max(pass.seconds, 0.0));
  orders.final_write = facts_.final_write ? code_.kernel_address() + *facts_.final_write : 0;
  orders.heap = facts_.allocates ? room_.heap() : table::Range{};
  orders.stops_as_one = facts_.has_teamwork || cluster_.volume() > 1 ? 1 : 0;
  orders.zero = 0;
  orders.warps_per_block = sample_.launch.warps_per_block();
  orders.slot_bits = slot_bits_for(facts_);
  // Steps of the golden ratio spread the watched warps without falling in with a row length.
  const table::Blocks all{0, pass.end, pass.stride_bits};
  for (unsigned i = 0; i < table::watched_warps; ++i) {
    const std::uint64_t stretch = (2 * i + 1) * 40503U % 65536U * pass.units() / 65536;
    orders.watched[i] = block_of(all.unit_in(stretch), sample_.call.grid, cluster_) * orders.warps_per_block +
                        i % orders.warps_per_block;
  }
  if (orders.heap.bytes > 0) writable_.add(orders.heap);
  writable_.write_to(orders);
}

bool Scout::has_begun() const {
  std::array<table::Count, 2> ends{};
  const std::array places{offsetof(table::Progress, ends_at),
                          offsetof(table::Progress, ends_at_without_entry)};
  for (std::size_t i = 0; i < ends.size(); ++i) {
    COALESCE_CHECK(cuMemcpyAsync, reinterpret_cast<CUdeviceptr>(&ends[i]),
                   room_.table() + offsetof(Table, progress) + places[i], sizeof(table::Count),
                   room_.side_stream());
  }
  COALESCE_CHECK(cuStreamSynchronize, room_.side_stream());
  return ends[0] != 0 || ends[1] != 0;
}

// Its time runs from its first block, before which other processes may have had the GPU.
bool Scout::outlasts_deadline(const ScoutPass& pass) const {
  constexpr double seconds_between_looks = 2e-3, seconds_to_leave = 2e-3;
  const auto goes_on_for = [&](double more) {
    return wait_for(room_.stream(), more) == CUDA_ERROR_NOT_READY;
  };
  do {
    if (!goes_on_for(seconds_between_looks)) return false;
  } while (!has_begun());
  // A launch with so much work will need the counters, and they can start meanwhile.
  const double first_seconds = std::min(pass.seconds, pass.stride_bits > 0 ? 2e-3 : 15e-3);
  if (!goes_on_for(first_seconds)) return false;
  monitor_.hurry();
  if (!goes_on_for(pass.seconds - first_seconds + seconds_to_leave)) return false;
  if (facts_.has_unseen_loops && table_.orders.stops_as_one == 0) return true;
  // Its warps may only have lacked the GPU. Once another kernel has run, they have had their turn to leave.
  room_.launch_nothing();
  return goes_on_for(seconds_to_leave);
}

void Scout::run_part(const ScoutPass& pass, std::uint64_t part) {
  table::Orders& orders = table_.orders;
  const table::Blocks blocks = pass.blocks_of(part);
  orders.blocks = {blocks.first, blocks.end, blocks.stride_bits, {cluster_.x, cluster_.y, cluster_.z}};
  copy(0, offsetof(table::Orders, writable) + orders.writable_count * sizeof(table::Range), true);
  clear(offsetof(Table, progress), sizeof(table::Progress) + (part == 0 ? counts_bytes(orders) : 0));
  if (part == 0) clear(offsetof(Table, totals), totals_bytes(orders));
  // Otherwise the last scout's clock could be taken for this one's.
  COALESCE_CHECK(cuStreamSynchronize, room_.stream());

  KernelCall call = sample_.call;
  call.handle = code_.function();
  call.stream = room_.stream();
  call.attributes = attributes_;
  COALESCE_CHECK_SANITIZER(sanitizerSetCallbackData, call.handle,
                           reinterpret_cast<const void*>(room_.table()));
  const CUresult launched = launch(call);
  if (launched != CUDA_SUCCESS)
    throw std::runtime_error("its scout could not be launched: " + error_name(launched));
  // Whatever fails here, the scout must still be undone.
  bool is_halted = false;
  try {
    is_halted = facts_.can_be_stopped() && outlasts_deadline(pass);
    if (is_halted) code_.halt();
  } catch (const std::runtime_error& error) {
    Trace().step(error.what());
  }
  const auto undo = [&] {
    const CUresult status = room_.queue_undo(orders.log);
    return status != CUDA_SUCCESS ? status : driver.cuStreamSynchronize(room_.stream());
  };
  CUresult status = undo();
  if (status != CUDA_SUCCESS && !is_device_fault(status)) status = undo();
  if (is_device_fault(status)) throw SampleFailed("the launch failed", status);
  if (status != CUDA_SUCCESS) throw SampleFailed("what its scout wrote could not be put back", status);
  const std::size_t stops = offsetof(Table, progress) + offsetof(table::Progress, stops);
  copy(stops, offsetof(Table, counts) - stops + (part + 1 == pass.parts ? counts_bytes(orders) : 0), false);
  if (is_halted) table_.progress.stops |= table::deadline;
  if (table_.progress.stops != 0 && part + 1 < pass.parts)
    copy(offsetof(Table, counts), counts_bytes(orders), false);
}

ScoutFindings Scout::run(const ScoutPass& pass) {
  code_.instrument(pass);
  Trace trace;
  const double started = monotonic_seconds();
  const table::Progress& progress = table_.progress;
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    give_orders(pass);
    std::uint64_t part = 0;
    do run_part(pass, part);
    while (++part < pass.parts && progress.stops == 0);
    const bool is_in_time = monotonic_seconds() - started < pass.seconds / most_tries;
    if ((progress.stops & table::forbidden_write) == 0 || tries == most_tries || !is_in_time ||
        !writable_.add_drivers_memory_at(progress.forbidden_address))
      break;
  }
  copy(offsetof(Table, totals), totals_bytes(table_.orders), false);
  const table::Status& status = table_.counts.status;
  if (status.requests_used > 0)
    copy(offsetof(Table, requests),
         std::min(status.requests_used, table::request_count) * sizeof(table::Request), false);
  const std::uint64_t all_units = sample_.call.grid.volume() / blocks_per_unit();
  ScoutFindings found{
      .instructions = read_table(table_, code_.kernel_address()),
      .footprint = footprint_of(table_, static_cast<double>(all_units) / static_cast<double>(pass.units())),
      .units = pass.units(),
      .stops = progress.stops,
      .seconds = monotonic_seconds() - started,
      .has_overflowed = status.overflowed != 0,
      .has_other_spaces = pass.counts_other_spaces,
      .has_all_other_spaces = pass.counts_other_spaces};
  if (Trace::is_on()) {
    std::uint64_t requests = 0;
    for (const auto& of_space : found.instructions) {
      for (const Instruction& each : of_space) requests += each.traffic->requests;
    }
    trace.step(("  scout " + std::to_string(found.units) + " of " + std::to_string(all_units) + " in " +
                std::to_string(pass.parts) + " parts: " + std::to_string(requests) + " requests, log " +
                std::to_string(table_.orders.log.capacity) + ", stops " + std::to_string(found.stops))
                   .c_str());
  }
  return found;
}

}  // namespace coalesce

#include "targets/driver_versions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

struct Release {
  unsigned cuda;  // as cuDriverGetVersion gives it
  PtxVersion ptx;
  unsigned driver_branch;
};

// From the release notes of the toolkit and of PTX.
constexpr auto releases = std::to_array<Release>({
    {10000, {6, 3}, 410}, {10010, {6, 4}, 418}, {10020, {6, 5}, 440}, {11000, {7, 0}, 450},
    {11010, {7, 1}, 455}, {11020, {7, 2}, 460}, {11030, {7, 3}, 465}, {11040, {7, 4}, 470},
    {11050, {7, 5}, 495}, {11060, {7, 6}, 510}, {11070, {7, 7}, 515}, {11080, {7, 8}, 520},
    {12000, {8, 0}, 525}, {12010, {8, 1}, 530}, {12020, {8, 2}, 535}, {12030, {8, 3}, 545},
    {12040, {8, 4}, 550}, {12050, {8, 5}, 555}, {12060, {8, 5}, 560}, {12070, {8, 6}, 565},
    {12080, {8, 7}, 570}, {12090, {8, 8}, 575}, {13000, {9, 0}, 580}, {13010, {9, 1}, 590},
});

// Beyond the table, CUDA M.N is taken to bring PTX (M - 4).N, as most releases did.
constexpr unsigned major_versions_apart = 4;

}  // namespace

PtxVersion newest_ptx_of_driver(unsigned driver_version) {
  const auto* const release = std::ranges::find(releases, driver_version, &Release::cuda);
  if (release != releases.end()) return release->ptx;
  return {std::max(driver_version / 1000, major_versions_apart) - major_versions_apart,
          driver_version % 1000 / 10};
}

std::string oldest_driver_for(PtxVersion ptx) {
  const auto* const release = std::ranges::lower_bound(releases, ptx, {}, &Release::ptx);
  if (release == releases.end())
    return fmt::format("that of CUDA {}.{}", ptx.major + major_versions_apart, ptx.minor);
  return fmt::format("R{} (CUDA {}.{})", release->driver_branch, release->cuda / 1000,
                     release->cuda % 1000 / 10);
}

}  // namespace coalesce

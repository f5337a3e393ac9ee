// Every header that needs no CUDA, after <windows.h> and its macros.

#include <gtest/gtest.h>

// libstdc++ switches min and max off, as it would not survive them. Microsoft's library does.
#include <array>
#include <charconv>
#include <complex>

#if defined(_WIN32)
#include <windows.h>
#endif
#if !defined(min)
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

#include <aligned/access.hpp>
#include <aligned/allocator.hpp>
#include <aligned/complex_struct.hpp>
#include <aligned/complex_view.hpp>
#include <aligned/detail/layout_marks.hpp>
#include <aligned/shared_tile.hpp>
#include <aligned/soa.hpp>

#include "../compile/pinned_layouts.cpp"

#if defined(_WIN32) && defined(__GNUC__)
// A fatbin of one entry, in the section where nvcc puts its own.
struct Fatbin {
  std::uint32_t magic = 0xBA55ED50;
  std::uint16_t version = 1, header_bytes = 16;
  std::uint64_t entry_bytes = 128;
  std::uint32_t kind = 2, entry_header_bytes = 64;
  std::uint64_t payload_bytes = 64;
  char rest_of_header[48] = {};
  char payload[64] = "_ZN7aligned6detail19aligned_layout_markILy7ELy750ELy99EEEvv";
};
[[gnu::section(".nv_fatb")]] constexpr Fatbin fatbin;

TEST(LayoutMarks, AreFoundInTheProgramsOwnSection) {
  const std::string_view section = aligned::detail::fatbins_of_module(GetModuleHandle(nullptr));
  EXPECT_EQ(static_cast<const void*>(section.data()), &fatbin);
  aligned::detail::layout_marks marks(section);
  EXPECT_EQ(marks.fingerprints(7, 750), std::vector<std::uint64_t>{99});
  EXPECT_TRUE(marks.fingerprints(7, 900).empty());
}
#endif

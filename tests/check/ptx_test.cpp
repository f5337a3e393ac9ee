// Holds the table of PTX instructions against ptxas itself.
#include "check/rules/ptx_requirements.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

constexpr std::array instructions{
    "add.f32 f, f, f;",
    "ld.global.nc.v2.f32 {f, f}, [d];",
    "atom.global.add.f32 f, [d], f;",
    "membar.gl;",
    "shfl.sync.idx.b32 r, r, r, r, r;",
    "activemask.b32 r;",
    "cvt.rn.f16.f32 h, f;",
    "bar.warp.sync r;",
    "add.f16x2 r, r, r;",
    "atom.global.add.f64 g, [d], g;",
    "atom.sys.add.u32 r, [d], r;",
    "dp4a.u32.u32 r, r, r, r;",
    "match.any.sync.b32 r, r, r;",
    "nanosleep.u32 r;",
    "ld.acquire.gpu.u32 r, [d];",
    "fence.acq_rel.gpu;",
    "atom.add.noftz.f16 h, [d], h;",
    "bmsk.clamp.b32 r, r, r;",
    "ld.global.L1::evict_last.u32 r, [d];",
    "cvt.pack.sat.u16.s32 r, r, r;",
    "tanh.approx.f32 f, f;",
    "ex2.approx.f16 h, h;",
    "ld.global.L2::128B.u32 r, [d];",
    "ldmatrix.sync.aligned.m8n8.x1.b16 {r}, [d];",
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r}, {r, r};",
    "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r, r}, {r, r, r, r}, {r, r}, {r, r};",
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {g, g}, {g}, {g}, {g, g};",
    "cp.async.wait_all;",
    "redux.sync.add.u32 r, r, r;",
    "mbarrier.init.shared.b64 [d], r;",
    "cvt.rn.bf16.f32 h, f;",
    "cvt.rna.tf32.f32 r, f;",
    "max.NaN.f32 f, f, f;",
    "min.f16 h, h, h;",
    "fma.rn.bf16 h, h, h, h;",
    "cvt.rn.f16x2.f32 r, f, f;",
    "ld.global.L2::256B.u32 r, [d];",
    "max.xorsign.abs.f32 f, f, f;",
    "cvt.rn.satfinite.e4m3x2.f32 h, f, f;",
    "add.bf16 h, h, h;",
    "barrier.cluster.arrive;",
    "elect.sync r|p, r;",
    "cp.async.bulk.commit_group;",
    "griddepcontrol.wait;",
    "fence.proxy.async;",
    "fence.acq_rel.cluster;",
    "mbarrier.try_wait.parity.shared.b64 p, [d], r;",
    "red.global.add.v2.f32 [d], {f, f};",
    "stmatrix.sync.aligned.m8n8.x1.b16 [d], {r};",
    "mov.u32 r, %clusterid.x;",
    "mov.u32 r, %cluster_ctarank;",
    "ld.shared::cluster.u32 r, [d];",
    "wgmma.fence.sync.aligned;",
    "add.f32x2 d, d, d;",
    "ld.global.v4.f64 {g, g, g, g}, [d];",
    "tcgen05.fence::before_thread_sync;"};

TEST(CheckPtx, TheTableAgreesWithPtxas) {
  NEED_CUDA();
  const Workspace workspace;
  constexpr auto exact = common::Architecture::Scope::exact;
  constexpr std::size_t first_line = 3;
  for (const common::Architecture target : std::vector<common::Architecture>{{52},
                                                                             {53},
                                                                             {60},
                                                                             {61},
                                                                             {70},
                                                                             {72},
                                                                             {75},
                                                                             {80},
                                                                             {86},
                                                                             {89},
                                                                             {90},
                                                                             {90, exact},
                                                                             {100},
                                                                             {100, exact}}) {
    std::string ptx = ".version 8.8 .target " + target.name() +
                      " .address_size 64 .entry k() {\n"
                      ".reg .b32 r; .reg .f32 f; .reg .f64 g; .reg .b64 d; .reg .b16 h; .reg .pred p;\n";
    for (const char* instruction : instructions) ptx += std::string(instruction) + "\n";
    Workspace::write("k.ptx", ptx + "}\n");
    const std::string machine = std::max(target, common::Architecture{75}).name();
    const std::string errors = workspace.run(CUDA_BIN_DIR "/ptxas", {"-arch", machine, "k.ptx"}).err;
    if (llvm::StringRef(errors).contains("Unsupported .version"))
      GTEST_SKIP() << "ptxas is older than CUDA 12.9";

    for (std::size_t i = 0; i < instructions.size(); ++i) {
      const auto features = check::ptx_features(instructions.at(i));
      const bool predicted = features.empty() || features.front().availability.includes(target);
      const bool accepted =
          !llvm::StringRef(errors).contains("line " + std::to_string(first_line + i) + "; error");
      EXPECT_EQ(predicted, accepted) << instructions.at(i) << " on " << target.name();
    }
  }
}

}  // namespace
}  // namespace check_test

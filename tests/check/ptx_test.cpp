// Holds the table of PTX instructions against ptxas itself.
#include "check/rules/ptx_requirements.hpp"

#include <llvm/ADT/StringExtras.h>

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
    "tcgen05.fence::before_thread_sync;",
    "shfl.down.b32 r, r, r, r;",
    "shfl.idx.b32 r|p, r, r, r;",
    "vote.ballot.b32 r, p;",
    "vote.any.pred p, p;",
    "vote.sync.ballot.b32 r, p, r;",
    "cvt.rn.bf16.f16 h, h;",
    "cvt.rn.bf16.s32 h, r;",
    "cvt.f64.bf16 g, h;",
    "cvt.f32.bf16 f, h;",
    "cvt.ftz.f32.bf16 f, h;",
    "cvt.rzi.s32.bf16 r, h;",
    "cvt.rn.tf32.f32 r, f;",
    "cvt.rn.relu.tf32.f32 r, f;",
    "cvt.rna.satfinite.tf32.f32 r, f;",
    "cvt.rn.satfinite.tf32.f32 r, f;",
    "cvt.rn.satfinite.f16.f32 h, f;",
    "cvt.rn.f16x2.e4m3x2 r, h;",
    "cvt.rn.satfinite.e2m1x2.f32 b, f, f;",
    "cvt.rn.f16x2.e3m2x2 r, h;",
    "cvt.rz.satfinite.ue8m0x2.f32 h, f, f;",
    "cvt.rs.f16x2.f32 r, f, f, r;",
    "add.f32.f16 f, h, f;",
    "sub.rn.f32.bf16 f, h, f;",
    "fma.rn.f32.f16 f, h, h, f;",
    "fma.rn.f32x2 d, d, d, d;",
    "max.f32 f, f, f, f;",
    "max.f32 f, f, f;",
    "max.s16x2 r, r, r;",
    "max.relu.s32 r, r, r;",
    "neg.bf16 h, h;",
    "abs.f16 h, h;",
    "setp.lt.bf16 p, h, h;",
    "fma.rn.relu.f16 h, h, h, h;",
    "fma.rn.oob.f16 h, h, h, h;",
    "redux.sync.max.f32 f, f, r;",
    "ld.global.v8.f32 {f, f, f, f, f, f, f, f}, [d];",
    "atom.global.cas.b128 q, [d], q, q;",
    "atom.global.exch.b128 q, [d], q;",
    "ld.global.b128 q, [d];",
    "atom.global.add.noftz.bf16 h, [d], h;",
    "atom.global.add.noftz.f16x2 r, [d], r;",
    "atom.global.cas.b16 h, [d], h, h;",
    "mbarrier.arrive.shared.b64 d, [d], r;",
    "mbarrier.arrive.noComplete.shared.b64 d, [d], r;",
    "mbarrier.arrive.shared.b64 d, [d];",
    "setmaxnreg.inc.sync.aligned.u32 232;",
    "prefetch.global.L2::evict_last [d];",
    "mov.u32 r, %total_smem_size;",
    "mov.u64 d, %current_graph_exec;",
    ("mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e4m3.e4m3.f32 "
     "{f, f, f, f}, {r, r, r, r}, {r, r}, {f, f, f, f};"),
    ("mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m1.f32 "
     "{f, f, f, f}, {r, r, r, r}, {r, r}, {f, f, f, f};"),
    ("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 "
     "{f, f, f, f}, {r, r, r, r}, {r, r}, {f, f, f, f};"),
    "mma.sync.aligned.m16n8k16.row.col.f32.e4m3.e4m3.f32 {f, f, f, f}, {r, r}, {r}, {f, f, f, f};",
    "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {g, g, g, g}, {g, g}, {g}, {g, g, g, g};",
    "ldmatrix.sync.aligned.m16n16.x1.trans.b8 {r, r}, [d];",
    "st.bulk.weak [d], d, 0;",
    "multimem.ld_reduce.add.f32 f, [d];",
    "fence.acquire.gpu;",
    "fence.proxy.alias;",
    "fence.acquire.sync_restrict::shared::cluster.cluster;",
    "ld.global.L2::evict_last.v8.f32 {f, f, f, f, f, f, f, f}, [d];",
    "max.s32.relu r, r, r;",
    "cvta.param.u64 d, d;",
    "tcgen05.shift.cta_group::1.down [r];",
    "tcgen05.ld.red.sync.aligned.32x32b.x2.min.f32 {r, r}, r, [r];",
    "tcgen05.mma.cta_group::1.kind::f16 [r], d, d, r, p, 1;",
    "tcgen05.mma.cta_group::1.kind::tf32 [r], d, d, r, {r, r, r, r}, p;",
    "tcgen05.mma.cta_group::1.kind::tf32 [r], d, d, r, {r, r, r, r}, p, 1;",
    "tcgen05.mma.sp.cta_group::1.kind::f16 [r], d, d, [r], r, p;",
    "tcgen05.mma.sp.cta_group::1.kind::f16 [r], d, d, [r], r, p, 1;",
    "tcgen05.mma.sp.cta_group::1.kind::mxf4.block_scale [r], d, d, [r], r, [r], [r], p;",
    "tcgen05.mma.cta_group::1.kind::i8 [r], d, d, r, p;",
    "tensormap.replace.tile.swizzle_atomicity.global.b1024.b32 [d], 1;"};

TEST(CheckPtx, TheTableAgreesWithPtxas) {
  NEED_CUDA();
  const Workspace workspace;
  constexpr std::size_t first_line = 3;
  for (const llvm::StringRef name : llvm::split(
           "52 53 60 61 70 72 75 80 86 89 90 90a 100 100f 100a 103f 103a 120 120f 120a 110f 110a", ' ')) {
    const common::Architecture target = *common::parse_architecture(name);
    // Only sm_110 needs CUDA 13, and it comes last, so that 12.9 checks the others.
    const std::string version = target.number == 110 ? "9.0" : "8.8";
    std::string ptx = ".version " + version + " .target " + target.name() +
                      " .address_size 64 .entry k() {\n"
                      ".reg .b32 r; .reg .f32 f; .reg .f64 g; .reg .b64 d; .reg .b16 h; .reg .pred p; "
                      ".reg .b8 b; .reg .b128 q;\n";
    for (const char* instruction : instructions) ptx += std::string(instruction) + "\n";
    Workspace::write("k.ptx", ptx + "}\n");
    const std::string machine = std::max(target, common::Architecture{75}).name();
    const std::string errors = workspace.run(CUDA_BIN_DIR "/ptxas", {"-arch", machine, "k.ptx"}).err;
    if (llvm::StringRef(errors).contains("Unsupported .version"))
      GTEST_SKIP() << "ptxas is too old for PTX " << version;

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

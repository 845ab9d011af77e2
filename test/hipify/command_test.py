"""Runs waveprim-hipify as a user would, with the real hipify-perl."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CUDA = b"#include <cub/cub.cuh>\ncub::Sum add;\nauto error = cudaFree(0);\n"
PORTED = b"#include <hipcub/hipcub.hpp>\nhipcub::Sum add;\nauto error = hipFree(0);\n"

# Each line that must be reported ends in the kinds of its findings.
ASSUMPTIONS = r"""
#include <cub/device/device_scan.cuh>
#include <cub/device/device_spmv.cuh> // cub
#include <thrust/sort.h> // library
#include <thrust/iterator/counting_iterator.h>
#include <cuda/std/tuple>
#include <cuda/std/complex> // library
#include <cooperative_groups/reduce.h> // cuda
#include <helper_cuda.h> // cuda
#include <cuda_runtime.h>
#include "cuda/util.h"
#define CUB_STDERR
#define FULL_MASK 0xffffffff // lanes
#define WARP_SIZE 32 // lanes
#if CUB_VERSION > 200000
#elif CUB_MAX_DEVICES > 1 // cub
#elif CUDART_VERSION >= 11000 // cuda
#elif __CUDA_ARCH__ > 700 // cuda
#endif
namespace cub {
}
using namespace cub;
using namespace cuda::std; // library
struct DeviceBuffer {};
void host() {
  cub::DeviceScan::ExclusiveSum(a, b, c, d, CUB_MAX(n, CUB_PTX_WARP_THREADS));
  cub::DeviceSegmentedSort::SortPairsDescending(a);
  DeviceRadixSort::SortKeys(a), DeviceBuffer::make();
  cub::DeviceScan::Sideways(a); // cub
  DeviceSpmv::CsrMV(a); // cub
  cub::GridBarrier barrier;
  cub::AgentScan<T> agent; // cub
  cub::detail::fold f; // cub
  thrust::sort(a, b); // library
  ::cuda::std::plus<> p;
  cuda::atomic_ref<int> counter; // library
  cuda::std::span<int> view; // library
  cg::reduce(tile, x, op); // cuda
  __nv_fp8_e4m3 small; // cuda
  at::cuda::current_stream();
  CubDebugExit(cudaMalloc(&p, 32));
  cudaGraphicsCubeFace face; // cuda
  cudaError_t cudaStatus = cudaCheck();
  float plane[32];
  unsigned hashMask = 0xffffffff;
  puts("thrust::sort, asm(x), warp 32 and cub::GridBarrier"), f('"', 1'000);
  /* cub::GridBarrier
     __shfl_sync(0xffffffff, x, 0) */
  unsigned greatest = 0xffffffff, bits = 32;
}
__device__ void kernel() {
  cub::WarpReduce<int, 32>::TempStorage storage;
  cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE> load;
  cub::ThreadStore<cub::STORE_CG>(p, cub::LaneId() + cub::min(1, 2));
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(x)); // ptx
  asm volatile("" ::: "memory");
  x = __shfl_sync(
      0xFFFFFFFFu, x, 0); // lanes
  int a = threadIdx.x % 32; // lanes
  int b = (tid) >> 5; // lanes
  if (lane == 31) {} // lanes
  unsigned votes = __ballot(x); // lanes
  for (int d = 16; d > 0; d /= 2) { // lanes
    x += __shfl_down(x, d);
  }
  int c = threadIdx.x % warpSize;
}
"""


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content=CUDA):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def everything(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def port(self, *arguments, status=0):
        run = subprocess.run([ROOT / "hipify/waveprim-hipify", *arguments], cwd=self.folder,
                             capture_output=True, text=True, errors="replace")
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def refused(self, reason, *arguments):
        before = self.everything()
        message = self.port(*arguments, status=2).stderr
        self.assertIn(reason, message)
        self.assertNotIn("Traceback", message)
        self.assertEqual(self.everything(), before)

    def test_ports_a_tree_and_copies_what_is_not_code(self):
        self.write("my project/$(src) dir/a b.cu")
        self.write("my project/notes.txt")
        self.write("my project/empty.h", b"")
        self.write("my project/.git/config")
        (self.folder / "my project/notes.txt").chmod(0o755)
        (self.folder / "my project/link.cu").symlink_to("$(src) dir/a b.cu")
        for _ in range(2):
            self.assertEqual(self.port("my project", "-o", "my project/hip", "--strict").stdout, "")
        output = self.folder / "my project/hip"
        self.assertEqual(sorted(os.listdir(output)),
                         ["$(src) dir", "empty.h", "link.cu", "notes.txt"])
        self.assertEqual(self.read("my project/hip/link.cu"), PORTED)
        self.assertEqual(self.read("my project/hip/notes.txt"), CUDA)
        self.assertTrue(os.access(output / "notes.txt", os.X_OK))
        self.assertEqual(self.read("my project/$(src) dir/a b.cu"), CUDA)

    def test_keeps_a_byte_order_mark_line_endings_and_other_encodings(self):
        kernel = b"// caf\xe9 \x85\r\n__global__ void k() { asm(\"trap;\"); }\r\n"
        self.write("a.cu", b"\xef\xbb\xbf" + kernel)
        self.write("wide.cu", CUDA.decode().encode("utf-16"))
        report = self.port("a.cu", "wide.cu", "-o", "out").stdout
        self.assertEqual(self.read("out/a.cu"),
                         b'\xef\xbb\xbf#include "hip/hip_runtime.h"\r\n' + kernel)
        self.assertRegex(report, r"^a.cu:2: .*\[ptx\]\nwide.cu:1: .*UTF-16.*\n$")

    def test_reports_each_place_that_needs_a_person_and_no_other(self):
        self.write("a.cu", ASSUMPTIONS.encode())
        report = self.port("a.cu", "-o", "out", "--strict", status=1).stdout
        marked = [
            (str(number), line.split("// ")[1])
            for number, line in enumerate(ASSUMPTIONS.split("\n"), 1) if "// " in line
        ]
        self.assertEqual(re.findall(r"^a\.cu:(\d+): warning: .* \[(\w+)\]$", report, re.M), marked)
        self.assertIn("no cub::DeviceScan::Sideways", report)

    def expect_ported(self, *pairs):
        self.write("a.cu", b"\n".join(before for before, _ in pairs))
        self.port("a.cu", "-o", "out", "--strict")
        lines = self.read("out/a.cu").split(b"\n")[-len(pairs):]
        self.assertEqual(lines, [after or before for before, after in pairs])

    def test_mends_includes(self):
        self.write("helper_cuda.h", b"")
        self.expect_ported(
            (b'#include "device_launch_parameters.h"', b'#include "hip/hip_runtime.h"'),
            (b"#include <cuda_bf16.h>", b"#include <hip/hip_bf16.h>"),
            (b"#include <cuda/std/limits>", b"#include <hipcub/libcudacxx.hpp>"),
            (b'#include "helper_cuda.h"', None),
            (b'#include "backend/cuda.h"', None),
        )

    def test_mends_launches_and_names(self):
        self.expect_ported(
            (b"k << <1, n >> 1 >> > (x);", b"k <<<1, n >> 1 >>> (x);"),
            (b"k<int> < < <f(a), b> > >();", b"k<int> <<<f(a), b>>>();"),
            (b"t[0] << <dim3{1, 1}, 32 >> >(1);", b"t[0] <<<dim3{1, 1}, 32 >>>(1);"),
            (b"#define GO k<<<1, 1>> \\", b"#define GO k<<<1, 1>>>\\"),
            (b">()", b"()"),
            (b"friend S& operator<< <A<B<T>> >(S&, X);", None),
            (b'puts("k << <1, 1 >> > ()");', None),
            (b"nv_bfloat16 a; nv_bfloat162 b;", b"__hip_bfloat16 a; __hip_bfloat162 b;"),
            (b"float1 one = {f(a, b)}; int i = {0};", b"float1 one   {f(a, b)}; int i = {0};"),
            (b"#define ONE(T) T one = {1}; auto i = {1};",
             b"#define ONE(T) T one   {1}; auto i = {1};"),
            (b"namespace cub { } namespace c = cub;",
             b"namespace hipcub { } namespace c = hipcub;"),
            (b"using namespace cubature;", None),
            (b"int w = CUB_WARP_THREADS(0);", b"int w = HIPCUB_WARP_THREADS;"),
        )

    def test_adds_the_includes_that_cub_would_have_brought(self):
        first = b"#define CUB_STDERR\n#include <cub/device/device_scan.cuh>\n"
        self.write("a.cu", first + b"cub::ScanTileState<int> s; cuda::maximum<> m;\nasm(\"a\");")
        self.assertRegex(self.port("a.cu", "-o", "out").stdout, r"^a.cu:4: .*\[ptx\]\n$")
        self.assertEqual(self.read("out/a.cu").split(b"\n")[1:3], [
            b"#include <hipcub/agent/single_pass_scan_operators.hpp>",
            b"#include <hipcub/libcudacxx.hpp>",
        ])
        self.assertRegex(self.port("a.cu", "--in-place").stdout, r"^a.cu:6: .*\[ptx\]\n$")
        self.port("a.cu", "--in-place")
        self.assertEqual(self.read("a.cu"), self.read("out/a.cu"))

    def test_adds_includes_where_the_compiler_sees_them(self):
        self.write("a.cu", b"#if 0\n#include <cub/cub.cuh>\n#else\n#include <cub/cub.cuh> /* a\n"
                           b"comment */\n#endif\ncuda::maximum<> greatest;\n")
        self.port("a.cu", "-o", "out", "--check", "--compiler", os.environ["COMPILER"])

    def test_checks_headers_that_only_include_each_other(self):
        self.write("src/a.h", b'#pragma once\n#include "b (1).h"\n')
        self.write("src/b (1).h", b'#pragma once\n#include "a.h"\nint i = no_such_name;\n')
        run = self.port("src", "-o", "out", "--check", "--compiler", os.environ["COMPILER"],
                        status=1)
        self.assertRegex(run.stdout, r"^out/b \(1\).h:3: error: ")

    def test_ports_code_under_any_ending_and_whatever_that_includes(self):
        names = ["a.tcc", "b.c++", "c.cu.in", "table.def", "bare"]
        for name in names:
            self.write(f"src/{name}")
        self.write("src/main.cu", b'#include "table.def"\r#include <bare>\r')
        self.port("src", "-o", "out")
        self.assertEqual({self.read(f"out/{name}") for name in names}, {PORTED})

    def test_finds_the_same_under_any_line_ends(self):
        self.write("a.cu", ASSUMPTIONS.encode())
        report = self.port("a.cu", "-o", "out").stdout
        for end in (b"\r", b"\r\n"):
            self.write("a.cu", ASSUMPTIONS.encode().replace(b"\n", end))
            self.assertEqual(self.port("a.cu", "-o", "other", "--force").stdout, report)
            self.assertEqual(self.read("other/a.cu"), self.read("out/a.cu").replace(b"\n", end))

    def test_bears_links_that_lead_to_themselves(self):
        self.write("src/a.cu")
        (self.folder / "src/loop.cu").symlink_to("loop.cu")
        for where in (["-o", "out"], ["-o", "out"], ["--in-place"]):
            self.assertRegex(self.port("src", *where).stdout, r"^src/loop.cu:1: .*\[link\]\n$")
        self.refused("not a file or folder", "src/loop.cu", "-o", "out")
        self.refused("needs a folder", "src", "-o", "src/loop.cu")

    def test_checks_by_compiling(self):
        self.write("my src/include/app/wrong.cuh",
                   b"\n__device__ int f() { return no_such_name; }\n")
        self.write("my src/good.cu", b"#include <cub/util_type.cuh>\ncub::NullType n = NOTHING;\n")
        self.write("my src/bad.cu", b"#include <app/wrong.cuh>\n")
        self.write("my src/gone.cu", b"\n#include <cub/device/device_spmv.cuh>\n")
        compiler = ["--check", "--compiler", os.environ["COMPILER"] + " -DNOTHING={}"]
        report = self.port("my src", "-o", "my out", *compiler, status=1).stdout
        errors = re.findall(r"^(.*):(\d+): error: (.*) \[compile\]$", report, re.M)
        self.assertEqual([error[0] for error in errors],
                         ["my out/include/app/wrong.cuh", "my out/gone.cu"])
        self.assertIn("no_such_name", errors[0][2])
        self.assertIn("deprecated DeviceSpmv", errors[1][2])
        self.assertEqual(self.port("my src/good.cu", "-o", "good", *compiler).stdout, "")
        self.refused("needs nowhere", "my src", "-o", "new", "--check", "--compiler", "nowhere")

    def test_knows_every_name_that_the_facades_own_tests_use(self):
        report = self.port(*(ROOT / "test/hipify").glob("*.cpp"), "-o", "out").stdout
        self.assertEqual([line for line in report.splitlines() if "[cub]" in line], [])

    def test_gives_cubs_warps_their_32_lanes(self):
        # What the command adds is in backticks.
        marked = b"""\xef\xbb\xbf// cub::WarpReduce<int> caf\xe9, warpSize
            namespace nv = cub;
            using cub::WarpScan;
            using WarpReduce = cub::WarpReduce<cub::KeyValuePair<int, float>`, 32`>;
            WarpScan<T`, 32`>::TempStorage scans[WarpReduce::count < 4];
            ::cub::WarpExchange<T, (N > 2 ? f(1, 2) : 1 << 2)`, 32`> exchange;
            nv::WarpMergeSort<T, N << 1`, 32` /* keys */
                > sort;
            cub::WarpLoad<int, 4`, cub::WARP_LOAD_DIRECT, 32`> load;
            cub::WarpStore<int, 4, cub::WARP_STORE_STRIPED`, 32`> store;
            cub::WarpReduce<int, 16> narrow;
            hipcub::WarpReduce<int> ported;
            mine::WarpReduce<int> other;
            float total = WarpStore<float>(x);
        """
        self.write("marked.cu", marked.replace(b"`", b""))
        self.write("a.cu", re.sub(b"`.*`", b"", marked))
        self.write("b.cu", b"using namespace cub;\nWarpReduce<int> r;\n")
        self.port("a.cu", "b.cu", "marked.cu", "-o", "out")
        self.assertEqual(self.read("out/a.cu"), self.read("out/marked.cu"))
        self.assertEqual(self.read("out/a.cu").count(b", 32"), 6)
        self.assertIn(b"WarpReduce<int, 32> r;", self.read("out/b.cu"))

    def test_refuses_a_warp_whose_width_it_cannot_tell(self):
        for reason, code in (
            ("line 3 uses warpSize", b"cub::WarpReduce<int> r;\nint w = threadIdx.x / warpSize;"),
            ("line 2 uses LaneId", b"cub::WarpScan<int> s; bool leads = cub::LaneId() == 0;"),
            ("its template arguments cannot", b"cub::WarpReduce<Arguments...> r;"),
            ("it has no template arguments", b"apply<cub::WarpReduce, int> r;"),
            ("without cub:: it may be", b"WarpReduce<int>::TempStorage storage;"),
        ):
            with self.subTest(reason):
                self.write("a.cu", b"\n" + code)
                self.refused(f" should have, since {reason}", "a.cu", "-o", "out")
                self.refused("a.cu:2: cannot tell how many lanes", "a.cu", "--in-place")
        self.write("a.cu", b"cub::WarpReduce<int, CUB_PTX_WARP_THREADS> r; int w = warpSize;")
        self.port("a.cu", "-o", "out", "--strict")

    def test_overwrites_its_input_only_when_asked(self):
        self.write("src/a.cu")
        (self.folder / "alias").symlink_to("src")
        self.refused("--in-place", "src/a.cu", "-o", "src", "--force")
        self.refused("--in-place", "src", "-o", "alias", "--force")
        self.refused("--in-place", "src")
        self.port("src", "--in-place")
        self.assertEqual(self.read("src/a.cu"), PORTED)

    def test_ports_only_code_among_the_files_that_a_glob_names(self):
        self.write("a.cu")
        self.write("run.py")
        self.port("a.cu", "run.py", "--in-place")
        self.assertEqual((self.read("a.cu"), self.read("run.py")), (PORTED, CUDA))

    def test_reports_a_link_that_leaves_the_tree_and_keeps_it_working(self):
        self.write("project/shared/a.cuh")
        self.write("project/src/b.cu")
        (self.folder / "project/src/shared").symlink_to("../shared")
        self.assertIn("[link]", self.port("project/src", "-o", "out").stdout)
        self.assertEqual(self.read("out/shared/a.cuh"), CUDA)

    def test_keeps_an_edited_result_unless_forced(self):
        self.write("src/a.cu")
        self.write("src/b.cu")
        self.write("out/b.cu", b"// edited\n")
        self.refused("--force", "src", "-o", "out")
        self.port("src", "-o", "out", "--force")
        self.assertEqual(self.read("out/b.cu"), PORTED)

    def test_refuses_bad_arguments_before_it_writes(self):
        self.write("one/a.cu")
        self.write("two/a.cu")
        self.write("broken.pl", b"die 'no luck';")
        self.refused("missing.cu is not a file", "one", "missing.cu", "-o", "out")
        self.refused("would both become", "one", "two", "-o", "out")
        self.refused("needs a folder", "one", "-o", "broken.pl")
        self.refused("not a file", "one", "-o", "out", "--hipify-perl", "nowhere")
        self.refused("no luck", "one", "-o", "out", "--hipify-perl", "broken.pl")


if __name__ == "__main__":
    unittest.main()

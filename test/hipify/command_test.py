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
#include <cuda/std/tuple> // library
#include <cuda_runtime.h>
#include "cuda/util.h"
#define CUB_STDERR
#define FULL_MASK 0xffffffff // lanes
#define WARP_SIZE 32 // lanes
#if CUB_VERSION > 200000 // cub
#elif __CUDA_ARCH__ > 700 // cuda
#endif
namespace cub { // cub
}
using namespace cub;
struct DeviceBuffer {};
void host() {
  cub::DeviceScan::ExclusiveSum(a, b, c, d, CUB_MAX(n, CUB_PTX_WARP_THREADS));
  cub::DeviceSegmentedSort::SortPairsDescending(a);
  DeviceRadixSort::SortKeys(a), DeviceBuffer::make();
  cub::DeviceScan::Sideways(a); // cub
  DeviceSpmv::CsrMV(a); // cub
  cub::GridBarrier barrier; // cub
  cub::detail::fold f; // cub
  thrust::sort(a, b); // library
  ::cuda::std::plus<> p; // library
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

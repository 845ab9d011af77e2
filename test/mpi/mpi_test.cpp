// One program for all tests across ranks, so that each kernel is compiled once. test/project/mpi.sh
// runs it.
#include "mpi/contract_test.hpp"
#include "mpi/results_test.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int result = RUN_ALL_TESTS();
  MPI_Finalize();
  return result;
}

// Calls on a sequence whose parts lie on the ranks of an MPI communicator, in rank order. This is
// the only header that needs MPI. docs/guide/mpi.md has the rules that all of its calls follow.
#pragma once

#include "waveprim/mpi/configure.hpp"
#include "waveprim/mpi/histogram.hpp"
#include "waveprim/mpi/reduce.hpp"
#include "waveprim/mpi/reduce_by_key.hpp"
#include "waveprim/mpi/scan.hpp"
#include "waveprim/mpi/sort.hpp"
#include "waveprim/mpi/top_k.hpp"

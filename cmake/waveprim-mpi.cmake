# Makes waveprim::mpi once MPI has been found, for waveprim's own build and its installed package.
if(NOT TARGET waveprim::mpi)
  add_library(waveprim::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(waveprim::mpi INTERFACE waveprim::waveprim MPI::MPI_CXX)
endif()

// Finds the two best scores of each row through the C API. No GPU compiler is needed:
//
//   gcc best_scores.c $(pkg-config --cflags --libs waveprim) -D__HIP_PLATFORM_AMD__ -lamdhip64
//
// The GPU's runtime serves only to get memory. On NVIDIA, pass -DUSE_CUDA and -lcudart instead.
#include <stdio.h>
#include <string.h>
#include <waveprim/waveprim.h>

#ifdef USE_CUDA
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
static const DLDevice gpu = {kDLCUDA, 0};
#else
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
static const DLDevice gpu = {kDLROCM, 0};
#endif

enum { rows = 2, columns = 5, best = 2 };

struct memory {
  float scores[rows][columns];
  float values[rows][best];
  int64_t indices[rows][best];
};

static DLTensor matrix(void* data, DLDataType dtype, int64_t* shape) {
  const DLTensor tensor = {.data = data, .device = gpu, .ndim = 2, .dtype = dtype, .shape = shape};
  return tensor;
}

int main(void) {
  static const float scores[rows][columns] = {{0.5F, 2, -1, 7, 3}, {4, 9, 9, 0, 1}};
  struct memory* memory = NULL;
  if (GPU(MallocManaged)((void**)&memory, sizeof *memory, GPU(MemAttachGlobal)) != GPU(Success)) {
    fprintf(stderr, "cannot get memory from a GPU\n");
    return 1;
  }
  memcpy(memory->scores, scores, sizeof scores);

  const DLDataType float32 = {kDLFloat, 32, 1};
  const DLDataType int64 = {kDLInt, 64, 1};
  int64_t whole[] = {rows, columns};
  int64_t top[] = {rows, best};
  const DLTensor x = matrix(memory->scores, float32, whole);
  const DLTensor values = matrix(memory->values, float32, top);
  const DLTensor indices = matrix(memory->indices, int64, top);

  waveprim_context* context = NULL;
  if (waveprim_context_create(&context, NULL) != WAVEPRIM_OK ||
      waveprim_top_k_axis(context, &x, &values, &indices, 1, best, 0) != WAVEPRIM_OK) {
    fprintf(stderr, "%s\n", waveprim_message());
    return 1;
  }
  if (GPU(DeviceSynchronize)() != GPU(Success)) {
    fprintf(stderr, "the GPU failed\n");
    return 1;
  }

  for (int row = 0; row < rows; ++row) {
    printf("row %d: %g at %d, %g at %d\n", row, memory->values[row][0],
           (int)memory->indices[row][0], memory->values[row][1], (int)memory->indices[row][1]);
  }
  waveprim_context_destroy(context);
  return GPU(Free)(memory) == GPU(Success) ? 0 : 1;
}

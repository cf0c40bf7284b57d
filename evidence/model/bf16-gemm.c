// Loaded before ggml, this hands its bfloat16 matrix products to the MKL that conda-forge installs
// with llama.cpp. On a CPU with AMX that reads a prompt about twice as fast as ggml's 4-bit kernels.

#include <ggml.h>

// The start of ggml_compute_params.
struct threads {
  int index, count;
};

enum { ROW_MAJOR = 101, AS_IS = 111, TRANSPOSED = 112 };
void cblas_gemm_bf16bf16f32(int layout, int a_form, int b_form, int m, int n, int k, float alpha,
                            const ggml_bf16_t *a, int lda, const ggml_bf16_t *b, int ldb, float beta,
                            float *c, int ldc);

bool llamafile_sgemm(const struct threads *threads, int64_t rows, int64_t tokens, int64_t width,
                     const ggml_bf16_t *weights, int64_t weights_stride, const ggml_bf16_t *inputs,
                     int64_t inputs_stride, float *outputs, int64_t outputs_stride, int weights_type,
                     int inputs_type, int outputs_type) {
  if (weights_type != GGML_TYPE_BF16 || inputs_type != GGML_TYPE_BF16 || outputs_type != GGML_TYPE_F32) {
    return false;
  }
  const int64_t first = rows * threads->index / threads->count;
  const int64_t end = rows * (threads->index + 1) / threads->count;
  cblas_gemm_bf16bf16f32(ROW_MAJOR, AS_IS, TRANSPOSED, tokens, end - first, width, 1, inputs, inputs_stride,
                         weights + first * weights_stride, weights_stride, 0, outputs + first, outputs_stride);
  return true;
}

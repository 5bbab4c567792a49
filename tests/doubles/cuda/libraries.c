/* cuBLAS and cuDNN. A handle belongs to the thread that made it, and is bound to a stream once. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "fake.h"

enum { DNN_HANDLE_BYTES = 1 << 20 };

struct handle {
	pthread_t owner;
	void *stream;
	bool bound, has_workspace, has_callers_workspace;
};

static int create(void **made)
{
	struct handle *handle = calloc(1, sizeof(*handle));
	*made = handle;
	handle->owner = pthread_self();
	fake_count_objects(1);
	return 0;
}

static int check_owner(const struct handle *handle)
{
	if (!pthread_equal(handle->owner, pthread_self()))
		return fake_misuse("another thread's handle");
	return 0;
}

static int bind_once(struct handle *handle, void *stream)
{
	if (handle->bound)
		return fake_misuse("a handle on the wrong stream: it was bound before");
	*handle = (struct handle){ handle->owner, stream, true, false };
	return check_owner(handle);
}

static int destroy(struct handle *handle)
{
	int status = check_owner(handle);
	fake_reserve(handle->has_workspace ? -FAKE_HANDLE_BYTES : 0);
	fake_count_objects(-1);
	free(handle);
	return status;
}

int cublasCreate_v2(void **handle)
{
	static atomic_bool loaded;
	FAKE_ENTER(true);
	if (!atomic_exchange(&loaded, true) && !fake_reserve(FAKE_LIBRARY_BYTES))
		return TB_CUBLAS_STATUS_ALLOC_FAILED;
	return create(handle);
}

int cublasDestroy_v2(void *handle)
{
	FAKE_ENTER(true);
	return destroy(handle);
}

int cublasSetStream_v2(void *handle, void *stream)
{
	FAKE_ENTER(true);
	return bind_once(handle, stream);
}

int cublasSetWorkspace_v2(void *made, void *memory, size_t bytes)
{
	FAKE_ENTER(true);
	struct handle *handle = made;
	if (!handle->bound)
		return fake_misuse("a workspace that cublasSetStream would drop");
	handle->has_callers_workspace = fake_resolve((uintptr_t)memory, bytes) != NULL;
	return check_owner(handle);
}

int cublasGetProperty(int which, int *value)
{
	fake_note_call(__func__);
	*value = FAKE_RELEASE + which;
	return 0;
}

static size_t size_of(int type)
{
	if (type == TB_CUDA_R_64F)
		return sizeof(double);
	if (type == TB_CUDA_R_32F)
		return sizeof(float);
	return sizeof(uint16_t);
}

/* A normal 16-bit float: a sign bit, a biased exponent, and a fraction after an implied 1. */
static double from_16_bits(int bits, int fraction_bits, int bias)
{
	enum { SIGN = 0x8000 };
	int one = 1 << fraction_bits;
	int exponent = ((bits & ~SIGN) >> fraction_bits) - bias;
	double magnitude = ldexp(one + bits % one, exponent - fraction_bits);
	return bits & SIGN ? -magnitude : magnitude;
}

static double element(const void *matrix, int type, size_t at)
{
	enum { F16_FRACTION_BITS = 10, F16_BIAS = 15, BF16_FRACTION_BITS = 7, BF16_BIAS = 127 };
	if (type == TB_CUDA_R_64F)
		return ((const double *)matrix)[at];
	if (type == TB_CUDA_R_32F)
		return ((const float *)matrix)[at];
	int bits = ((const uint16_t *)matrix)[at];
	if (type == TB_CUDA_R_16F)
		return from_16_bits(bits, F16_FRACTION_BITS, F16_BIAS);
	return from_16_bits(bits, BF16_FRACTION_BITS, BF16_BIAS);
}

/* Column by column, with A decoded once, so that the compiler can use vectors. */
static double *multiply(const void *a, const void *b, int type, size_t n)
{
	double *decoded = calloc(n * n, sizeof(double)), *product = calloc(n * n, sizeof(double));
	if (!decoded || !product)
		abort();
	for (size_t i = 0; i < n * n; i++)
		decoded[i] = element(a, type, i);
	for (size_t column = 0; column < n; column++) {
		for (size_t k = 0; k < n; k++) {
			double factor = element(b, type, column * n + k);
			for (size_t row = 0; row < n; row++)
				product[column * n + row] += decoded[k * n + row] * factor;
		}
	}
	free(decoded);
	return product;
}

static void run_gemm(const struct fake_op *op)
{
	size_t n = op->arguments[2];
	int type = (int)op->arguments[3];
	const void *a = fake_resolve(op->arguments[0], n * n * size_of(type));
	const void *b = fake_resolve(op->arguments[1], n * n * size_of(type));
	void *c = fake_resolve(op->written,
			       n * n * (type == TB_CUDA_R_64F ? sizeof(double) : sizeof(float)));
	size_t wrong = fake_breaks("product") ? n : n * n;
	if (fake_breaks("last-product"))
		wrong = n * n - 1;
	fake_pause("FAKE_CUDA_PRODUCT_NS");
	double *product = a && b && c ? multiply(a, b, type, n) : NULL;
	for (size_t i = 0; product && i < n * n; i++) {
		double value = product[i] + (i == wrong);
		if (type == TB_CUDA_R_64F)
			((double *)c)[i] = value;
		else
			((float *)c)[i] = (float)value;
	}
	free(product);
}

/* The combinations of cuBLAS's manual that give a result of 32 or 64 bits. */
static bool is_supported(int input, int output, int compute)
{
	if (input == TB_CUDA_R_64F)
		return output == input && compute == TB_CUBLAS_COMPUTE_64F;
	return output == TB_CUDA_R_32F &&
	       (compute == TB_CUBLAS_COMPUTE_32F ||
		(compute == TB_CUBLAS_COMPUTE_32F_FAST_TF32 && input == output));
}

int cublasGemmEx(void *made, int ta, int tb, int m, int n, int k, const void *alpha, const void *a,
		 int a_type, int lda, const void *b, int b_type, int ldb, const void *beta, void *c,
		 int c_type, int ldc, int compute, int algorithm)
{
	FAKE_ENTER(true);
	struct handle *handle = made;
	if (check_owner(handle))
		return TB_CUBLAS_STATUS_INVALID_VALUE;
	if (!handle->bound || !fake_stream_exists(handle->stream))
		return fake_misuse("a handle on the wrong stream: it is bound to none");
	if (ta || tb || m != n || k != n || lda != n || ldb != n || ldc != n || a_type != b_type ||
	    algorithm != TB_CUBLAS_GEMM_DEFAULT || !is_supported(a_type, c_type, compute) ||
	    element(alpha, c_type, 0) != 1 || element(beta, c_type, 0) != 0)
		return TB_CUBLAS_STATUS_NOT_SUPPORTED;
	if (fake_is_capturing(handle->stream) && !handle->has_callers_workspace)
		return fake_misuse("a captured product with no workspace");
	if (!handle->has_workspace)
		handle->has_workspace = fake_reserve(FAKE_HANDLE_BYTES);
	if (!handle->has_workspace)
		return TB_CUBLAS_STATUS_ALLOC_FAILED;
	return fake_enqueue(handle->stream,
			    &(struct fake_op){ .run = run_gemm,
					       .written = (uintptr_t)c,
					       .arguments = { (uintptr_t)a, (uintptr_t)b,
							      (uint64_t)n, (uint64_t)a_type } });
}

int cudnnCreate(void **handle)
{
	FAKE_ENTER(true);
	fake_reserve(DNN_HANDLE_BYTES);
	return create(handle);
}

int cudnnDestroy(void *handle)
{
	FAKE_ENTER(true);
	fake_reserve(-DNN_HANDLE_BYTES);
	return destroy(handle);
}

int cudnnSetStream(void *handle, void *stream)
{
	FAKE_ENTER(true);
	return bind_once(handle, stream);
}

size_t cudnnGetVersion(void)
{
	fake_note_call(__func__);
	return (size_t)fake_setting("FAKE_CUDNN_VERSION", 91900);
}

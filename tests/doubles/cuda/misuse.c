/* Commits the mistake that its argument names, to show that the double catches it. */
#include <string.h>

#include "fake.h"

int main(int argc, char **argv)
{
	const char *mistake = argc > 1 ? argv[1] : "";
	void *context, *stream, *handle;
	tb_cuda_address memory = 0;
	unsigned word;
	int device;
	cuInit(0);
	cuDeviceGet(&device, 0);
	cuDevicePrimaryCtxRetain(&context, device);
	if (strcmp(mistake, "context") == 0)
		cuCtxSynchronize();
	cuCtxSetCurrent(context);
	cuMemAlloc_v2(&memory, sizeof(word));
	cuMemsetD32_v2(memory, 7, 1);
	if (strcmp(mistake, "read") != 0)
		cuCtxSynchronize();
	cuMemcpyDtoH_v2(&word, memory, sizeof(word));
	cuStreamCreateWithPriority(&stream, TB_CU_STREAM_NON_BLOCKING, 0);
	cublasCreate_v2(&handle);
	cublasSetStream_v2(handle, stream);
	if (strcmp(mistake, "handle") == 0)
		cublasSetStream_v2(handle, NULL);
	cublasDestroy_v2(handle);
	cuStreamDestroy_v2(stream);
	if (strcmp(mistake, "leak") != 0)
		cuMemFree_v2(memory);
	return cuDevicePrimaryCtxRelease_v2(device);
}

/* The report's "cuda": the GPUs, or exactly why there are none. */
#pragma once

#include "util/json.h"

#define TB_GPUS_ROLE "gpus"
/* A saved machine keeps the answer here. */
#define TB_SAVED_GPUS "/tbench/cuda.json"

/* Asks the driver from a child process, with a deadline, and only where a driver is installed. */
cJSON *tb_gpus_of_this_machine(const struct tb_strings *env, double timeout_seconds);
/* `root` is a saved tree, or NULL. */
cJSON *tb_gpus_of_saved_machine(const char *root);
/* The child process's side. */
cJSON *tb_gpus_query(const cJSON *request);

/*
 * What the C++ modules share. No exception may cross into C, so one that is thrown while a pool is
 * created becomes an error.
 */
#pragma once

#include <cstdio>
#include <exception>

extern "C" {
#include "backend/pool/pool.h"
}

template <class Make> tb_pool *tb_create_guarded(tb_error *err, Make make) noexcept
{
	try {
		return make();
	} catch (const std::exception &failure) {
		std::snprintf(err->cause, sizeof(err->cause), "%s", failure.what());
		return nullptr;
	}
}

"""Runs a serialized JAX export on the CPU."""

import dataclasses
import os
import sys
from pathlib import Path
from typing import Any

import jax
import numpy
import protocol


def load_export(model: str) -> Any:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_traceback_filtering", "off")  # or a note about that would be its last word
    with protocol.refusing("it is not a whole JAX export; write the bytes of Exported.serialize() again"):
        exported = jax.export.deserialize(bytearray(Path(model).read_bytes()))
        exported.mlir_module()
    types = [str(aval.dtype) for aval in (*exported.in_avals, *exported.out_avals)]
    jax.config.update("jax_enable_x64", any(name in ("int64", "uint64", "float64") for name in types))
    return exported


def flat_function(exported: Any) -> Any:
    """It takes the leaves of the arguments. An export for a GPU is run too, unless it needs a GPU's library."""
    if "cpu" not in exported.platforms:
        checks = (*exported.disabled_safety_checks, jax.export.DisabledSafetyCheck.platform())
        exported = dataclasses.replace(exported, disabled_safety_checks=checks)

    def main(*leaves: Any) -> Any:
        arguments, keywords = jax.tree.unflatten(exported.in_tree, leaves)
        return jax.tree.leaves(exported.call(*arguments, **keywords))

    return jax.jit(main)


def for_one_platform(exported: Any) -> Any:
    """The module of an export for several has a further argument, which chooses among them."""
    if len(exported.platforms) == 1:
        return exported
    platform = "cpu" if "cpu" in exported.platforms else exported.platforms[0]
    return jax.export.export(flat_function(exported), platforms=[platform])(*exported.in_avals)


def all_arguments(exported: Any) -> list[Any]:
    """The module lacks the arguments that the function does not use, but JAX still wants them."""
    given = dict(zip(exported.module_kept_var_idx, protocol.load_inputs()))
    sizes = {
        str(symbol): size
        for index, value in given.items()
        for symbol, size in zip(exported.in_avals[index].shape, value.shape)
    }
    arguments = []
    for index, aval in enumerate(exported.in_avals):
        shape = [size if isinstance(size, int) else sizes.get(str(size), 1) for size in aval.shape]
        if jax.dtypes.issubdtype(aval.dtype, jax.dtypes.prng_key):  # the module takes the key's integers
            bits = given.get(index, numpy.zeros([*shape, 2])).astype("uint32")
            arguments.append(jax.random.wrap_key_data(bits))
        else:
            arguments.append(jax.device_put(given.get(index, numpy.zeros(shape)).astype(aval.dtype)))
    return arguments


def main(model: str, task: str, threads: str = "0") -> None:
    if task == "time":  # XLA starts a thread for each core that it may use
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(threads)])
    exported = for_one_platform(load_export(model))
    with protocol.refusing("JAX cannot call it on the CPU with these inputs"):
        function, arguments = flat_function(exported), all_arguments(exported)
        outputs = function(*arguments)
    if task == "time":
        protocol.save_time(jax.__version__, lambda: jax.block_until_ready(function(*arguments)))
    else:
        protocol.save_outputs(outputs)


if __name__ == "__main__":
    main(*sys.argv[1:])

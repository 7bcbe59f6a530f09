"""Writes the StableHLO of a serialized JAX export, as text, which every IREE release reads."""

import argparse
import re
from pathlib import Path

import protocol
from run_jax import for_one_platform, load_export

# The libraries that JAX calls for linear algebra and the like, and the ways back into Python.
FOREIGN_CALL = re.compile(r'custom_call @"?(\w+_ffi|(?:lapack|blas|cu|hip|xla|tpu|mosaic)\w*)')


def without_sharding(text: str) -> str:
    """JAX says how to spread values over devices even if there is only one, in a dialect that IREE lacks."""
    text = re.sub(r"^ *sdy\.mesh .*\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"= sdy\.(?:sharding_constraint|reshard) (%\S+) <.*?> :", r"= stablehlo.convert \1 :", text)
    return re.sub(r"sdy\.sharding = #sdy\.\w+<.*?>(?=, \w|\})", "sdy.sharding", text)


def main(model: str) -> None:
    stored = load_export(model)
    exported = for_one_platform(stored)
    notes = []
    if exported is not stored:
        notes.append(f"of its platforms, the code for {exported.platforms[0]} is used")
    if dropped := sorted(set(range(len(exported.in_avals))) - set(exported.module_kept_var_idx)):
        numbers = ", ".join(str(index + 1) for index in dropped)
        notes.append(
            f"JAX left out what the function does not use, so give no input for flattened argument {numbers}"
        )
    if exported.nr_devices > 1:
        protocol.refuse(f"it is sharded over {exported.nr_devices} devices; export it for one")
    text = without_sharding(exported.mlir_module())
    if calls := FOREIGN_CALL.findall(text):
        protocol.lack(calls)
    Path(protocol.SOURCE_NAME).write_text(text)
    protocol.write_facts(notes=notes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    main(parser.parse_args().model)

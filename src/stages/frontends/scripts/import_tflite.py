"""Converts a TFLite model to TOSA, as bytecode, since the text of TOSA differs between IREE's releases."""

import re
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import numpy
import protocol
from run_litert import open_model


def convert(model: str, *options: str) -> "subprocess.CompletedProcess[bytes]":
    # From standard input, or its path would become part of every location.
    with open(model, "rb") as file:
        command = [sys.executable, "-m", "tosa_converter_for_tflite.cli", *options]
        return subprocess.run(command, stdin=file, capture_output=True, check=False)


def operators_in(text: bytes) -> list[str]:
    """Those that are still TFLite's own. A custom one is known by its code."""
    custom = re.findall(rb'(?:custom_code|operator_name) = "([^"]*)"', text)
    builtin = re.findall(rb"""(?:= "?|')(tfl?\.\w+)["'( ]""", text)
    return [name.decode() for name in custom + builtin if not re.search(rb"\.custom$|const$|no_value$", name)]


def input_for(tensor: Mapping[str, Any]) -> str:
    name = protocol.type_name(tensor["shape"], tensor["dtype"])
    if numpy.dtype(tensor["dtype"]).kind in "fc":
        return f"{name}=random"
    if len(tensor["quantization_parameters"]["scales"]) == 0:
        return f"{name}=0"  # it may be an index
    limits = numpy.iinfo(tensor["dtype"])
    return f"{name}=random:{limits.min}..{limits.max}"


def main(model: str, *options: str) -> None:
    # The converter passes on an operator that it has no TOSA for, and still succeeds.
    trial = convert(model, "--text")
    if operators := operators_in(trial.stdout + trial.stderr):
        protocol.lack(operators)
    interpreter = open_model(model)
    done = convert(model, *options)
    sys.stderr.buffer.write(done.stderr)
    if done.returncode != 0:
        errors = re.findall(r"error: .*", done.stderr.decode(errors="replace"))
        sys.exit(errors[0] if errors else 1)
    if len(interpreter.get_signature_list()) <= 1:
        protocol.write_facts([input_for(tensor) for tensor in interpreter.get_input_details()])


if __name__ == "__main__":
    main(*sys.argv[1:])

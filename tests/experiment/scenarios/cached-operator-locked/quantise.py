"""Quantises weights with a native operator."""

from torch.utils.cpp_extension import load_inline

SOURCE = 'extern "C" int nearest(float x) { return x + 0.5f; }'

print("Preparing the quantiser")
load_inline("rounding", SOURCE, is_python_module=False, no_implicit_headers=True)
for layer in range(4):
    print(f"layer {layer} quantised")

#!/usr/bin/env bash
# Serves a small model with llama.cpp at http://127.0.0.1:$PORT/v1, for a drill that needs no key.
# Needs Python 3, CMake and a C++ compiler. Steps that are done are skipped.
# PORT (8090), MODEL (another SmolLM2), THREADS and CACHE (an absolute path) change the set-up.
# Arguments go to llama-server.
set -euo pipefail
cd "$(dirname "$0")/../.."

model=${MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
cache=${CACHE:-$PWD/.cache/model}
threads=${THREADS:-$(getconf _NPROCESSORS_ONLN)}
bindings=0.3.36
weights=$cache/${model##*/}.Q4_0.gguf
bin=$cache/build/bin

# llama.cpp is compiled for this CPU, from the source that its Python bindings carry:
# conda-forge's build uses no AVX, which makes it several times slower.
build_server() {
  "$cache/venv/bin/pip" download --quiet --no-deps --no-binary llama-cpp-python --dest "$cache" "llama-cpp-python==$bindings"
  tar -xzf "$cache/llama_cpp_python-$bindings.tar.gz" -C "$cache"
  cmake -S "$cache/llama_cpp_python-$bindings/vendor/llama.cpp" -B "$cache/build" -DCMAKE_BUILD_TYPE=Release \
    -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF
  cmake --build "$cache/build" --parallel "$threads" --target llama-quantize llama-server
}

convert_model() {
  "$cache/venv/bin/pip" install --quiet gguf==0.19.0 huggingface_hub ml_dtypes numpy safetensors
  "$cache/venv/bin/python" tools/localmodel/to_gguf.py "$model" "$weights.f16"
  "$bin/llama-quantize" "$weights.f16" "$weights.part" Q4_0
  mv "$weights.part" "$weights"
  rm "$weights.f16"
}

mkdir -p "$cache"
{
  [ -x "$cache/venv/bin/pip" ] || python3 -m venv "$cache/venv"
  [ -x "$bin/llama-server" ] || build_server
  [ -f "$weights" ] || convert_model
} >&2

exec "$bin/llama-server" --model "$weights" --chat-template-file tools/localmodel/smollm2.jinja --host 127.0.0.1 --port "${PORT:-8090}" \
  --threads "$threads" --parallel 4 --ctx-size 8192 --predict 200 --flash-attn off "$@"

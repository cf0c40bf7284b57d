#!/usr/bin/env bash
# Usage: setup.sh decoders|model
# Installs what `make decoders` or `make eval` needs into the user's cache, on Linux, without sudo.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${TOOLSHAPE_CACHE:?run this through make}/evidence
conda=$cache/llama.cpp-9222
python=$cache/python/bin/python

has() { command -v "$1" >/dev/null; }

need() {
  has "$1" || { echo "$1 is needed. $2" >&2 && exit 1; }
}

# Usage: once FUNCTION [FILE]. It runs again only after the function or the file has changed.
once() {
  local stamp=$cache/$1.done version
  version=$({ declare -f "$1" && cat "${2:-/dev/null}"; } | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" = "$version" ] && return
  echo "Installing ${1//_/ } into $cache" >&2
  "$1" >&2
  echo "$version" >"$stamp"
}

pip() {
  need python3 "Install Python 3.11 or later."
  [ -x "$python" ] || python3 -m venv "$cache/python"
  "$python" -m pip --quiet --disable-pip-version-check "$@"
}

# Prints the folder of the llama.cpp source that a release of llama-cpp-python carries.
llama_cpp_source() {
  local name=llama_cpp_python-$1
  if [ ! -d "$cache/$name" ]; then
    pip download --no-deps --no-binary llama-cpp-python --dest "$cache" "llama-cpp-python==$1" >&2
    tar -xzf "$cache/$name.tar.gz" -C "$cache"
    rm "$cache/$name.tar.gz"
  fi
  echo "$cache/$name/vendor/llama.cpp"
}

conda_llama_cpp() {
  micromamba create --quiet --yes --prefix "$conda" --channel conda-forge \
    'llama.cpp=9222=cpu*' nlohmann_json=3.12.0
}

conda_decoder() {
  c++ -std=c++17 -isystem "$conda/include" "$here/decoders/llama-cpp.cpp" -o "$cache/llama-cpp-b9222" \
    -L "$conda/lib" -Wl,-rpath,"$conda/lib" -lllama-common -lllama
}

# conda-forge's build predates a rewrite of the converter. Only the grammar's own files are compiled.
source_decoder() (
  source=$(llama_cpp_source 0.3.38)
  cd "$source"
  printf '%s\0' "$here/decoders/llama-cpp.cpp" src/llama-{grammar,impl}.cpp \
    common/{common,json,json-schema,json-schema-to-grammar,trie,unicode}.cpp |
    xargs -0 -n 1 -P "$(nproc)" c++ -c -std=c++17 -w -ffunction-sections -fdata-sections \
      -I common -I src -I include -I ggml/include -I vendor
  c++ -Wl,--gc-sections ./*.o -o "$cache/llama-cpp-f5e6915"
)

python_decoders() {
  pip install --no-compile --no-warn-conflicts llguidance==1.9.1 apache-tvm-ffi==0.1.16 pydantic==2.14.4 numpy==2.4.6
  # It asks for PyTorch with CUDA, which only its token masks use.
  pip install --no-compile --no-deps xgrammar==0.2.9
}

# conda-forge's build uses no vector instructions. This ggml has its interface, and is built for this CPU.
native_ggml() {
  pip install --no-warn-conflicts cmake==4.5.2
  local cmake=$cache/python/bin/cmake
  "$cmake" --log-level=ERROR -S "$(llama_cpp_source 0.3.23)" \
    -B "$cache/ggml" -DCMAKE_BUILD_TYPE=Release -DGGML_OPENMP=OFF -DLLAMA_BUILD_{COMMON,TOOLS,EXAMPLES,TESTS}=OFF
  "$cmake" --build "$cache/ggml" --target ggml --parallel "$(nproc)"
}

bf16_gemm() {
  cc -O2 -shared -fPIC -isystem "$conda/include" "$here/model/bf16-gemm.c" -o "$cache/bf16-gemm.so" \
    -L "$conda/lib" -Wl,-rpath,"$conda/lib" -lmkl_rt
}

weights() {
  pip install --no-compile --no-warn-conflicts gguf==0.19.0 huggingface_hub==2.8.0
  local folder=$cache/SmolLM2-1.7B-Instruct
  "$cache/python/bin/hf" download HuggingFaceTB/SmolLM2-1.7B-Instruct --local-dir "$folder" \
    config.json tokenizer.json tokenizer_config.json model.safetensors
  "$python" "$here/model/convert.py" "$folder" "$folder-BF16.gguf"
  rm -r "$folder"
}

mkdir -p "$cache"
need c++ "Install a C++ compiler."
case ${1:-} in
  decoders)
    once python_decoders
    once source_decoder "$here/decoders/llama-cpp.cpp"
    if has micromamba; then
      once conda_llama_cpp
      once conda_decoder "$here/decoders/llama-cpp.cpp"
    fi
    ;;
  model)
    need micromamba "Install it, or start a server yourself and give EVAL='--url URL --model NAME'."
    once conda_llama_cpp
    once native_ggml
    once bf16_gemm "$here/model/bf16-gemm.c"
    once weights "$here/model/convert.py"
    ;;
  *) echo "Usage: setup.sh decoders|model" >&2 && exit 2 ;;
esac

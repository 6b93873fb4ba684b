#!/usr/bin/env bash
# dpkg-shlibdeps for the Debian package. It leaves out the modules that link OpenCL or CUDA, which baton runs without.
files=()
for each; do [[ $each == */libbaton_fft_* ]] || files+=("$each"); done
exec dpkg-shlibdeps "${files[@]}"

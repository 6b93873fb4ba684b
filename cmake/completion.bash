# shellcheck shell=bash
# Bash completion for baton. Options and effects come from the program itself.
_baton() {
  local current=${COMP_WORDS[COMP_CWORD]} command=() choices=""
  [[ ${COMP_WORDS[1]} =~ ^(render|doctor|bench|effects|check|plan|new)$ ]] && command=("${COMP_WORDS[1]}")
  case ${COMP_WORDS[COMP_CWORD - 1]} in
  --backend | --emit) choices="opencl cuda" ;;
  --context) choices="auto egl glx" ;;
  --route) choices="auto texture pbo map copy svm external" ;;
  --sync) choices="auto finish fence implicit semaphore" ;;
  --format | --out-format) choices="rgba8 rgba16f rgba32f" ;;
  --pix-fmt | --out-pix-fmt) choices="rgba rgb24 rgba64le gbrpf32le" ;;
  --scene) choices="demo grid" ;;
  --preset) choices="dusk film ink neon noir" ;;
  -e | --effect | --deform | effects) choices="none $("$1" effects 2>/dev/null | awk '/^  [a-z]/ {print $1}')" ;;
  *)
    ((COMP_CWORD == 1)) && choices="render doctor bench effects check plan new"
    [[ $current == -* ]] && choices=$("$1" "${command[@]}" --help | grep -oE -- '--[a-z-]+')
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _baton baton

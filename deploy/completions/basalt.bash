# Bash completion for basalt. Commands and flags come from its help, so they are never out of date.
_basalt() {
  local current=${COMP_WORDS[COMP_CWORD]} word prefix='' flagged=''
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -* ]] && flagged=1 && break
    prefix+="$word "
  done
  local choices=''
  if [[ $current == -* ]]; then
    # shellcheck disable=SC2086 # The command's words are meant to be split.
    choices=$("$1" help $prefix 2>/dev/null | awk '/^  -/ { print $1 }')
  elif [[ -z $flagged ]]; then
    choices=$("$1" help | awk -F '  +' -v p="basalt $prefix" \
      'index($2, p) == 1 { split(substr($2, length(p) + 1), w, " "); if (!seen[w[1]]++) print w[1] }')
  fi
  COMPREPLY=()
  while read -r word; do COMPREPLY+=("$word"); done < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _basalt basalt

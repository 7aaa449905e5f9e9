# Fish completion for basalt. Commands and flags come from its help, so they are never out of date.
function __basalt_choices
    set -l words (commandline -opc)
    set -l typed basalt
    for word in $words[2..]
        string match -q -- '-*' $word; and break
        set -a typed $word
    end
    if string match -q -- '-*' (commandline -ct)
        basalt help $typed[2..] 2>/dev/null | awk '/^  -/ { print $1 }'
    else if test (count $typed) = (count $words)
        basalt help | awk -F '  +' -v p="$typed " \
            'index($2, p) == 1 { n = split(substr($2, length(p) + 1), w, " "); print w[1] "\t" (n == 1 ? $3 : "") }'
    end
end
complete -c basalt -a '(__basalt_choices)'

# What the scripts that stand before programs share. $folder, $root and $program are set above.
# Go and cargo are told to start each test binary through theirs, with --gitbeat, so that it sees every one.

# The real program comes after this one on PATH.
rest=":$PATH:"
rest=${rest##*":$folder/bin:"}
real=$(PATH=${rest%:} command -v "$program") || { echo "$program: not found" >&2; exit 127; }

# False under another runner, and outside the checkout.
offered() {
    [ "${GITBEAT_RECORDING-}" = "$folder" ] && case "$(pwd -P)/" in "$root"/*) ;; *) false ;; esac
}

# So that a runner which a test starts is left alone.
hide() {
    unset GITBEAT_RECORDING
    case $PATH in "$folder/bin:"*) PATH=${PATH#"$folder/bin:"} ;; esac
}

# A runner that asks this promises to skip all of its tests.
only_lists() {
    [ -e "$folder/listing" ] && : >>"$folder/listed"
}

begin() {
    name=$(mktemp) || exit
    log="$folder/results/${name##*/}.$program"
    : >>"$log"
}

# A line of our own in the log.
note() {
    printf '\ngitbeat %s\n' "$*" >>"$log"
}

# Runs a command with its output copied to the log. A pipe would lose its exit code, so `status` gives that.
logged() {
    { "$@"; echo $? >"$name"; } | tee -a "$log"
}

merged() {
    "$@" 2>&1
}

status() {
    read -r code <"$name" || code=1
}

finish() {
    note exit "$code"
    rm -f "$name"
    if [ -e "$folder/lenient" ] || only_lists; then exit 0; fi
    exit "$code"
}

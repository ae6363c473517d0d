# Runs a command that lists tests, and prints what a run would that ignored them all.
as_ignored() {
    "$@" | awk '
        sub(/: test$/, "") { print "test " $0 " ... ignored"; next }
        /^[0-9]+ tests?, [0-9]+ benchmarks?$/ { print "running " $1 " tests\ntest result: ok. " $1 " ignored" }'
}

if [ "${1-}" = --gitbeat ]; then
    workspace=$2 binary=$3
    shift 3
    # Cargo lists each binary's sources beside it. A doctest has no such list, and is read from cargo's output.
    [ -f "$binary.d" ] || exec "$binary" "$@"
    if [ -f "$folder/cargo-files" ] && ! grep -qFf "$folder/cargo-files" "$binary.d"; then exit 0; fi
    quiet='' filtered=''
    if LC_ALL=C grep -qaF exclude-should-panic "$binary"; then # the standard harness, whose arguments are known
        for word; do
            shift
            case $word in
            -q | --quiet) quiet=1 && continue ;; # which names no test that passes
            --exact | [!-]*) filtered=1 ;; # a second filter would add tests that the command leaves out
            esac
            set -- "$@" "$word"
        done
        if [ -z "$filtered" ] && [ -f "$folder/cargo-names" ]; then
            while read -r word; do set -- "$@" "$word"; done <"$folder/cargo-names"
        fi
    elif only_lists; then
        exit 0
    fi
    begin
    note workspace "$workspace"
    note sources "$(head -n 1 "$binary.d")"
    if only_lists; then
        logged as_ignored "$binary" "$@"
    elif [ -n "$quiet" ]; then
        logged "$binary" "$@" | sed -e '/^test .* \.\.\. ok$/d' -e '/^test .* \.\.\. ignored/d'
    else
        logged "$binary" "$@"
    fi
    status
    finish
fi

# A project that starts its binaries in its own way cannot have ours too.
has_runner() {
    env | grep -q '^CARGO_TARGET_.*_RUNNER=' && return
    above=$(pwd -P)
    while [ -n "$above" ]; do
        grep -qs '^[^#]*runner *=' "$above/.cargo/config" "$above/.cargo/config.toml" && return
        above=${above%/*}
    done
    grep -qs '^[^#]*runner *=' "${CARGO_HOME:-$HOME/.cargo}/config.toml"
}

verb='' targets='' manifest='' previous=''
for word; do
    case $previous in --manifest-path) manifest=$word ;; esac
    case $word in
    --) break ;;
    --no-run | --help | -h) exec "$real" "$@" ;;
    --manifest-path=*) manifest=${word#*=} ;;
    --lib | --doc | --bin* | --test* | --example* | --bench* | --all-targets) targets=1 ;;
    [!+-]*) case $previous in --color | --config | -Z) ;; *) verb=${verb:-$word} ;; esac ;;
    esac
    previous=$word
done
case $verb in test | t) offered && ! has_runner ;; *) false ;; esac || exec "$real" "$@"

hide
workspace=$("$real" locate-project --workspace --message-format plain ${manifest:+--manifest-path "$manifest"} 2>/dev/null)
workspace=${workspace%/*}
runner="target.'cfg(all())'.runner=['''$folder/bin/cargo''', '--gitbeat', '''$workspace''']"

# The command, with the option $1 if there is one.
cargo_test() {
    option=$1 added=''
    shift
    for word; do
        shift
        [ "$word" = --no-fail-fast ] || set -- "$@" "$word"
        if [ -z "$added" ] && [ "$word" = "$verb" ]; then
            added=1
            set -- "$@" --config "$runner" --no-fail-fast ${option:+"$option"}
        fi
    done
    if only_lists; then
        case " $* " in *" -- "*) ;; *) set -- "$@" -- ;; esac
        as_ignored "$real" "$@" --list
    else
        "$real" "$@"
    fi
}

begin
note workspace "$workspace"
only=''
if [ -z "$targets" ] && [ -f "$folder/cargo-names" ]; then only=--tests; fi # no doctest is wanted
if [ /dev/fd/1 -ef /dev/fd/2 ]; then # one copy keeps the order of the lines
    logged merged cargo_test "$only" "$@"
else
    { logged cargo_test "$only" "$@" 2>&1 >&3 | tee -a "$log" >&2; } 3>&1
fi
status
# Cargo runs nothing if one target's tests do not compile, so then each target is tried alone.
if [ -z "$targets" ] && grep -Eq 'could not compile .*(\(test "| test\))' "$log"; then
    for target in --lib --bins $(cargo_test --test "$@" 2>&1 | sed -n 's/^    \([^ ]*\)$/--test=\1/p') --doc; do
        [ "$target$only" = --doc--tests ] || logged cargo_test "$target" "$@" 2>>"$log"
    done
fi
finish

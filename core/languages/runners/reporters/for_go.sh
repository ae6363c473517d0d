# Only -v names the tests that pass. This turns its output back into what is printed without it.
terse() {
    awk '
        match($0, /=== (RUN|CONT|NAME|PAUSE) +[^ ]*$| *--- (PASS|SKIP|FAIL): [^ ]+ \([0-9.]+s\)$/) {
            printf "%s", substr($0, 1, RSTART - 1)
            $0 = substr($0, RSTART)
            test = $1 == "===" ? $3 : ""
            logging = 0
            if ($2 == "FAIL:") {
                print
                for (at = 1; at <= count[$3]; at++) print substr($0, 1, index($0, "-") - 1) said[$3, at]
            }
            if (test == "") count[$3] = 0
            next
        }
        test != "" && (/^    [^ ]+\.go:[0-9]+: / || logging && /^        /) {
            logging = 1
            said[test, ++count[test]] = $0
            next
        }
        { logging = 0; print; fflush() }'
}

# Runs a command that lists tests, and prints what a run would that skipped them all.
as_skipped() {
    "$@" | sed -E 's/^(Test|Fuzz|Example)[^ ]*$/--- SKIP: & (0.00s)/'
}

if [ "${1-}" = --gitbeat ]; then
    binary=$2
    shift 2
    if [ -f "$folder/go-selection" ]; then
        if ! chosen=$(grep -F "$(pwd -P)//" "$folder/go-selection"); then
            echo "testing: warning: no tests to run"
            exit 0
        fi
        set -- "-test.run=${chosen##*//}" "$@" # first, so that the command's own -run overrules it
    fi
    begin
    note package "$(pwd -P)"
    # Files for other platforms may define tests of the same names.
    printf '/%s\n' *_test.go | LC_ALL=C grep -aoFf - "$binary" | while read -r file; do note file "${file#/}"; done
    if only_lists; then
        logged as_skipped "$binary" -test.list=. "$@"
    else
        case " $* " in
        *" -test.v=true "* | *" -test.v=test2json "* | *" -test.v "*) logged merged "$binary" "$@" ;;
        *) logged merged "$binary" -test.v "$@" | terse ;;
        esac
    fi
    status
    finish
fi

case "${1-} ${3-}" in "test "* | "-C test") offered ;; *) false ;; esac || exec "$real" "$@"
case " $* ${GOFLAGS-} " in *" -exec"[\ =]* | *" --exec"[\ =]* | *" -c "*) exec "$real" "$@" ;; esac
if [ "$1" = -C ]; then
    cd "$2" || exit
    shift 3
elif [ "${2-}" = -C ]; then
    cd "$3" || exit
    shift 3
else
    shift
fi
for word; do
    shift
    case $word in -failfast | --failfast | -failfast=* | -test.failfast*) ;; *) set -- "$@" "$word" ;; esac
done
hide
begin
logged "$real" test -exec "\"$folder/bin/go\" --gitbeat" -failfast=false "$@"
status
awk 'match($0, /FAIL(\t|\\t)[^ ]+ \[(build|setup) failed\]/) {
    $0 = substr($0, RSTART + 4); sub(/^\\t/, ""); print $1 }' "$log" | while read -r package; do
    note unbuilt "$("$real" list -e -f '{{.Dir}}' "$package" 2>/dev/null)"
done
finish

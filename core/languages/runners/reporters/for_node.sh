# For a script that sets NODE_OPTIONS itself, and so drops ours.
option="--require \"$folder/node_modules/recorder.cjs\""
case ${NODE_OPTIONS-} in
*"$option"*) ;;
*) if offered; then export NODE_OPTIONS="$option${NODE_OPTIONS:+ $NODE_OPTIONS}"; fi ;;
esac
exec "$real" "$@"


# `gitbeat hooks install --gate` asks for the quick gate on what is pushed.
if [ -n "$gone" ]; then
  echo "So the gate did not run." >&2
elif [ -n "$python" ]; then
  replay | "$python" -E -P -m gitbeat.bot.cli hooks run gate "$@"
else
  replay | gitbeat hooks run gate "$@"
fi

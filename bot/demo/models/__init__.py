"""As much of a model's API as the demo's script needs. The tests extend it. Start at `standin`."""

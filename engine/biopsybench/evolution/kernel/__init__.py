"""The compiled generation loop. It works in float32 and only guides the search: no prediction comes from it."""

# A chart sets these under `ph:` in its own values.

# Whether a slot starts from the root values. When false, .Values.Slot holds
# the slot's own keys alone.
inherit: true

# Whether an unknown key in a block, or one selector in two slots, is an error.
strict: false

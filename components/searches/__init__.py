"""How ranks and open-set rates are shown."""

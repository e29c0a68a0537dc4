"""The parts that the maps and the charts are made of."""

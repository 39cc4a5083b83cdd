"""Make one model's tables in data/results/probes. Tables that exist are kept.

Usage: measure_probes.py MODEL DOMAINS CHAINS STRUCTURES BINDING_SITES MODIFICATIONS OUT

It takes the first DOMAINS proteins of STRUCTURES, and the first CHAINS of each of the other two files.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import plm_subnetworks as ps

# Contacts come first: they need the attention maps, which are too large to keep.
OF_STRUCTURES = ["contact", "helix", "strand", "coil", "turn", "amino_acid=W"]


def remembering(scan):
    "A model's `scan` that computes each protein's vectors once, for all the properties that follow."
    known = {}

    def remembered(model, sequence, *, states, maps):
        if maps or sequence not in known:
            scan(model, sequence, states=known.setdefault(sequence, {}).__setitem__, maps=maps)
        for layer, vectors in known[sequence].items():
            states(layer, vectors)

    return remembered


def probe_all(model, proteins, properties: list[str], out: Path) -> None:
    for name in properties:
        if not (table := out / f"{name.partition('=')[0]}.csv").exists():
            probes = ps.probe_layers(model, proteins, name)
            probes.to_csv(table, index=False)
            print(probes.finding, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 8:
        sys.exit(__doc__)
    model, (domains, chains) = ps.load_model(sys.argv[1]), map(int, sys.argv[2:4])
    structures, sites, modifications, out = map(Path, sys.argv[4:])
    out.mkdir(parents=True, exist_ok=True)
    with patch.object(type(model), "scan", remembering(type(model).scan)):
        probe_all(model, ps.read_proteins(structures)[:domains], OF_STRUCTURES, out)
    probe_all(model, ps.read_proteins(sites)[:chains], ["binding_site"], out)
    probe_all(model, ps.read_proteins(modifications)[:chains], ["modification"], out)

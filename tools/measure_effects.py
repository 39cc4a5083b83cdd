"""Make the tables in data/results/effects from the runs of effects.toml. Tables that exist are kept.

Usage: measure_effects.py STUDY_FOLDER CATH_TABLE OUT
"""

import json
import sys
from pathlib import Path

import plm_subnetworks as ps

FAMILY = "cath=2.60.40.10"
OTHERS = ["cath=2.60.40", "cath=2.60.120", "cath=3.40.50.300", "cath=3.40.50.720"]
QUICK = {"objective": "single-pass", "steps": 60, "passes": 3, "sample": 60}

if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    study, table, out = map(Path, sys.argv[1:])
    listed = json.loads((study / "study.json").read_text("utf-8"))["runs"]
    folders = {(run["target"], run["seed"]): study / run["folder"] for run in listed}
    proteins, sample, family = ps.read_proteins(table), ps.load_sample(), ps.load_subnetwork(folders[FAMILY, 0])
    runs = [folders[target, 0] for target in [FAMILY, *OTHERS]]
    seeds = [folders[FAMILY, seed] for seed in (1, 2)]

    def trypsins(chains: ps.ProteinSet = sample, name: str = "trypsin") -> object:
        return ps.train_subnetwork(family.base, chains, "family=trypsin", study / name, **QUICK)

    jobs = {
        "location_layers": lambda: ps.locate_mask(family),
        "location_projections": lambda: ps.locate_mask(family, "projection"),
        "location_heads": lambda: ps.locate_mask(family, "head"),
        "restored_layers": lambda: ps.restore_parts(family, proteins),
        "restored_heads": lambda: ps.restore_parts(family, proteins, "head", passes=1),
        "removal": lambda: ps.probe_removal(family, proteins, sample=100, examples=3000),
        "trade_off": lambda: ps.trade_off(family, proteins, sample=60, passes=1),
        "controls": lambda: ps.matched_controls(family, proteins, out=study / "matched", sample=60),
        "heads": lambda: ps.compare_heads(trypsins(), sample, "contact", sample=50),
        "probes": lambda: ps.compare_probes(trypsins(), sample, "strand", sample=30),
        "redundancy": lambda: ps.redundancy(trypsins(), sample),
        "redundancy_clustered": lambda: ps.redundancy(
            trypsins(clustered := ps.cluster_proteins(sample, 0.5), "trypsin_clustered"), clustered
        ),
        "spill_over": lambda: ps.spill_over(runs, proteins, [FAMILY, *OTHERS, "cath=3.40.50.150"]),
        "overlap": lambda: ps.mask_overlap([runs[0], *seeds, *runs[1:], folders["random=200", 0]]),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, job in jobs.items():
        if not (path := out / f"{name}.csv").exists():
            (result := job()).to_csv(path, index=False, float_format="%.6g")
            print(name, getattr(result, "finding", ""), flush=True)

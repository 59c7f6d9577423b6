"""Every paper that can be reproduced."""

from biopsybench.papers import ludwig, lymph_nodes, street, xcyt

EXPERIMENTS = {
    each.name: each
    for each in (ludwig.EXPERIMENT, xcyt.EXPERIMENT, lymph_nodes.EXPERIMENT, street.WISCONSIN, street.ROTTERDAM)
}

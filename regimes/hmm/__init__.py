"""Hidden Markov models: arrays in, arrays out, with no knowledge of markets.

Each line builds on those below it:

    estimators           scikit-learn's interface
    parameters           models as plain numbers, for storing
    precompile           the usual kernels, compiled in another process
    families, screening  the models on offer, by name; outliers and repeated features
    em, jump             the searches that fit them
    markov, categorical  hidden Markov models with known parameters
    emissions            the density of a row in each state
    inference            from densities to state probabilities and paths
    observations         rows laid out for the kernels
    compiler, contract   how kernels are built; what every family takes and returns

Inside this package time is the last axis, (states, rows) or (features, rows), so that loops over
rows use the processor's vector units. Row i of a transition matrix means "from state i".
"""

# catalog -> labels@task -> cuts -> extract -> split@task -> targets@task, select
#         -> train@run -> ensemble@name -> evaluate@run -> table -> report
#
# Each stage lists the params that it reads and the code that decides its result.

stages:
  check:
    cmd: python -m stages check
    params:
      - params.yaml:

  demo:
    cmd: python -m stages demo
    params: [data_dir]
    outs:
      # Written once and never deleted, since users add their own files to it.
      - data/demo: {persist: true, cache: false}

  catalog:
    cmd: python -m stages catalog
    params: [data_dir]
    deps:
      - ${data_dir}
      - stages/catalog.py
      - pipeline/viewcurve/audience/columns.py
      - pipeline/viewcurve/audience/exports.py
      - pipeline/viewcurve/audience/ids.py
      - pipeline/viewcurve/audience/layout.py
      - pipeline/viewcurve/audience/plain.py
      - pipeline/viewcurve/audience/videos.py
      - pipeline/viewcurve/catalog.py
      - pipeline/viewcurve/datafolder.py
      - pipeline/viewcurve/features/imported.py
      - pipeline/viewcurve/media/clock.py
      - pipeline/viewcurve/media/container.py
      - pipeline/viewcurve/media/isolation.py
      - pipeline/viewcurve/media/probe.py
      - pipeline/viewcurve/media/wholeness.py
      - pipeline/viewcurve/memo.py
      - pipeline/viewcurve/parallel.py
      - pipeline/viewcurve/sources.py
      - pipeline/viewcurve/spans.py
      - pipeline/viewcurve/tables
      - pipeline/viewcurve/workspace.py
    outs:
      - out/catalog.json
      - out/videos.parquet
      # Being uncached, this makes a temporary experiment, which lacks the videos, look for them.
      - out/tables.json: {cache: false}

  labels:
    foreach: ${tasks}
    do:
      cmd: python -m stages labels ${key}
      params:
        - data_dir
        - event_logs
        - tasks.${key}.target
      deps:
        - out/catalog.json
        - out/tables.json
        - stages/labels.py
        - pipeline/viewcurve/audience/columns.py
        - pipeline/viewcurve/audience/events
        - pipeline/viewcurve/audience/exports.py
        - pipeline/viewcurve/audience/formats.py
        - pipeline/viewcurve/audience/ids.py
        - pipeline/viewcurve/audience/kinds.py
        - pipeline/viewcurve/audience/labels.py
        - pipeline/viewcurve/audience/layout.py
        - pipeline/viewcurve/audience/merging.py
        - pipeline/viewcurve/audience/plain.py
        - pipeline/viewcurve/audience/targets.py
        - pipeline/viewcurve/audience/trend.py
        - pipeline/viewcurve/media/container.py
        - pipeline/viewcurve/sources.py
        - pipeline/viewcurve/spans.py
        - pipeline/viewcurve/tables
        - pipeline/viewcurve/workspace.py
      outs:
        - out/labels/${key}.parquet

  cuts:
    cmd: python -m stages cuts
    params: [tasks, runs]
    deps:
      - out/labels
      - out/videos.parquet
      - stages/cuts.py
      - pipeline/viewcurve/audience/columns.py
      - pipeline/viewcurve/audience/kinds.py
      - pipeline/viewcurve/audience/targets.py
      - pipeline/viewcurve/audience/trend.py
      - pipeline/viewcurve/spans.py
    outs:
      - out/cuts.json

  pretrain:
    cmd: python -m stages pretrain
    params: [pretrain]
    deps:
      - stages/pretrain.py
      - pipeline/viewcurve/backend.py
      - pipeline/viewcurve/features/networks/text_cnn.py
      - pipeline/viewcurve/features/pretraining.py
      - pipeline/viewcurve/features/weights.py
      - pipeline/viewcurve/hardware.py
      - pipeline/viewcurve/memo.py
      - pipeline/viewcurve/spans.py
      - pipeline/viewcurve/tables/reader.py
      - pipeline/viewcurve/tables/values.py
    outs:
      - out/pretrained

  extract:
    cmd: python -m stages extract
    params: [features, precision, skip_bad_videos]
    deps:
      - out/catalog.json
      - out/cuts.json
      - out/pretrained
      - stages/extract.py
      - pipeline/viewcurve/backend.py
      - pipeline/viewcurve/features/backbones.py
      - pipeline/viewcurve/features/base.py
      - pipeline/viewcurve/features/captions.py
      - pipeline/viewcurve/features/cluster.py
      - pipeline/viewcurve/features/decoding.py
      - pipeline/viewcurve/features/descriptors.py
      - pipeline/viewcurve/features/editing.py
      - pipeline/viewcurve/features/embedding.py
      - pipeline/viewcurve/features/extraction.py
      - pipeline/viewcurve/features/hearing.py
      - pipeline/viewcurve/features/hub.py
      - pipeline/viewcurve/features/imported.py
      - pipeline/viewcurve/features/mfcc.py
      - pipeline/viewcurve/features/networks
      - pipeline/viewcurve/features/pretrained.py
      - pipeline/viewcurve/features/registry.py
      - pipeline/viewcurve/features/runtimes/in_keras.py
      - pipeline/viewcurve/features/runtimes/in_openvino.py
      - pipeline/viewcurve/features/shotforms.py
      - pipeline/viewcurve/features/shots.py
      - pipeline/viewcurve/features/tracks.py
      - pipeline/viewcurve/features/weights.py
      - pipeline/viewcurve/features/workers.py
      - pipeline/viewcurve/hardware.py
      - pipeline/viewcurve/media/clock.py
      - pipeline/viewcurve/media/container.py
      - pipeline/viewcurve/media/cuts.py
      - pipeline/viewcurve/media/filters.py
      - pipeline/viewcurve/media/frames.py
      - pipeline/viewcurve/media/hdr.py
      - pipeline/viewcurve/media/isolation.py
      - pipeline/viewcurve/media/pictures.py
      - pipeline/viewcurve/media/sound.py
      - pipeline/viewcurve/media/streams.py
      - pipeline/viewcurve/media/wholeness.py
      - pipeline/viewcurve/memo.py
      - pipeline/viewcurve/parallel.py
      - pipeline/viewcurve/pyramids.py
      - pipeline/viewcurve/sources.py
      - pipeline/viewcurve/spans.py
      - pipeline/viewcurve/store/cache.py
      - pipeline/viewcurve/store/folder.py
      - pipeline/viewcurve/store/index.py
      - pipeline/viewcurve/store/pulled.py
      - pipeline/viewcurve/store/remote.py
      - pipeline/viewcurve/store/trackfile.py
      - pipeline/viewcurve/workspace.py
    outs:
      - out/features
      - out/left_out.json

  split:
    foreach: ${tasks}
    do:
      cmd: python -m stages split ${key}
      params:
        - tasks.${key}.split
      deps:
        - out/labels/${key}.parquet
        - out/left_out.json
        - out/videos.parquet
        - stages/split.py
        - pipeline/viewcurve/evaluation/splits.py
        - pipeline/viewcurve/tables/writer.py
      outs:
        - out/splits/${key}.parquet

  targets:
    foreach: ${tasks}
    do:
      cmd: python -m stages targets ${key}
      params:
        - tasks.${key}.target
      deps:
        - out/labels/${key}.parquet
        - out/splits/${key}.parquet
        - out/videos.parquet
        - stages/targets.py
        - pipeline/viewcurve/audience/columns.py
        - pipeline/viewcurve/audience/kinds.py
        - pipeline/viewcurve/audience/targets.py
        - pipeline/viewcurve/audience/trend.py
        - pipeline/viewcurve/evaluation/engagement.py
        - pipeline/viewcurve/evaluation/metrics.py
        - pipeline/viewcurve/spans.py
        - pipeline/viewcurve/tables/writer.py
      outs:
        - out/targets/${key}.parquet
        - out/engagement/${key}.csv

  select:
    cmd: python -m stages select
    params: [runs]
    deps:
      - out/features/index.json
      - out/splits
      - stages/select.py
      - pipeline/viewcurve/store/index.py
    outs:
      - out/selections

  train:
    foreach: ${runs}
    do:
      cmd: python -m stages train ${key}
      params:
        - runs.${key}
        - tasks.${item.task}.target
        - metrics
      deps:
        - out/selections/${key}.json
        - out/splits/${item.task}.parquet
        - out/targets/${item.task}.parquet
        - stages/train.py
        - pipeline/viewcurve/audience/columns.py
        - pipeline/viewcurve/audience/kinds.py
        - pipeline/viewcurve/audience/targets.py
        - pipeline/viewcurve/audience/trend.py
        - pipeline/viewcurve/backend.py
        - pipeline/viewcurve/episodes.py
        - pipeline/viewcurve/evaluation/intervals.py
        - pipeline/viewcurve/evaluation/metrics.py
        - pipeline/viewcurve/evaluation/ranking.py
        - pipeline/viewcurve/evaluation/scores.py
        - pipeline/viewcurve/evaluation/segments.py
        - pipeline/viewcurve/hardware.py
        - pipeline/viewcurve/models
        - pipeline/viewcurve/plan.py
        - pipeline/viewcurve/pyramids.py
        - pipeline/viewcurve/runs.py
        - pipeline/viewcurve/spans.py
        - pipeline/viewcurve/store/index.py
        - pipeline/viewcurve/store/trackfile.py
        - pipeline/viewcurve/tables/writer.py
        - pipeline/viewcurve/training.py
      outs:
        - out/runs/${key}
        - out/predictions/${key}.parquet

  ensemble:
    foreach: ${ensembles}
    do:
      cmd: python -m stages ensemble ${key}
      params:
        - ensembles.${key}
      deps:
        - out/runs  # all of them: DVC cannot expand the list of members
        - out/selections
        - out/splits/${item.task}.parquet
        - out/targets/${item.task}.parquet
        - stages/ensemble.py
        - pipeline/viewcurve/audience/columns.py
        - pipeline/viewcurve/audience/kinds.py
        - pipeline/viewcurve/audience/targets.py
        - pipeline/viewcurve/audience/trend.py
        - pipeline/viewcurve/backend.py
        - pipeline/viewcurve/episodes.py
        - pipeline/viewcurve/evaluation/intervals.py
        - pipeline/viewcurve/evaluation/metrics.py
        - pipeline/viewcurve/evaluation/ranking.py
        - pipeline/viewcurve/evaluation/scores.py
        - pipeline/viewcurve/evaluation/segments.py
        - pipeline/viewcurve/hardware.py
        - pipeline/viewcurve/models
        - pipeline/viewcurve/plan.py
        - pipeline/viewcurve/pyramids.py
        - pipeline/viewcurve/runs.py
        - pipeline/viewcurve/spans.py
        - pipeline/viewcurve/store/index.py
        - pipeline/viewcurve/store/trackfile.py
        - pipeline/viewcurve/tables/writer.py
        - pipeline/viewcurve/training.py
      outs:
        - out/ensembles/${key}
        - out/predictions/${key}.parquet

  evaluate:
    foreach: ${runs}
    do: &evaluate
      cmd: python -m stages evaluate ${key}
      params: [metrics]
      deps:
        - out/predictions/${key}.parquet
        - out/left_out.json
        - stages/evaluate.py
        - pipeline/viewcurve/audience/columns.py
        - pipeline/viewcurve/audience/kinds.py
        - pipeline/viewcurve/evaluation/curves.py
        - pipeline/viewcurve/evaluation/intervals.py
        - pipeline/viewcurve/evaluation/metrics.py
        - pipeline/viewcurve/evaluation/ranking.py
        - pipeline/viewcurve/evaluation/scores.py
        - pipeline/viewcurve/evaluation/segments.py
        - pipeline/viewcurve/spans.py
        - pipeline/viewcurve/tables/writer.py
      outs:
        - out/curves/${key}.csv
      metrics:
        - out/metrics/${key}.json: {cache: false}

  evaluate_ensemble:
    foreach: ${ensembles}
    do: *evaluate

  table:
    cmd: python -m stages table
    params: [runs, ensembles, tasks, metrics]
    deps:
      - out/left_out.json
      - out/metrics
      - out/predictions
      - out/splits
      - out/targets
      - stages/table.py
      - pipeline/viewcurve/audience/columns.py
      - pipeline/viewcurve/audience/kinds.py
      - pipeline/viewcurve/audience/targets.py
      - pipeline/viewcurve/audience/trend.py
      - pipeline/viewcurve/backend.py
      - pipeline/viewcurve/episodes.py
      - pipeline/viewcurve/evaluation/comparison.py
      - pipeline/viewcurve/evaluation/intervals.py
      - pipeline/viewcurve/evaluation/metrics.py
      - pipeline/viewcurve/evaluation/ranking.py
      - pipeline/viewcurve/evaluation/results.py
      - pipeline/viewcurve/evaluation/scores.py
      - pipeline/viewcurve/evaluation/segments.py
      - pipeline/viewcurve/hardware.py
      - pipeline/viewcurve/models
      - pipeline/viewcurve/plan.py
      - pipeline/viewcurve/pyramids.py
      - pipeline/viewcurve/runs.py
      - pipeline/viewcurve/spans.py
      - pipeline/viewcurve/standings.py
      - pipeline/viewcurve/store/index.py
      - pipeline/viewcurve/store/trackfile.py
      - pipeline/viewcurve/tables/writer.py
      - pipeline/viewcurve/trained.py
      - pipeline/viewcurve/training.py
    outs:
      - out/results.csv: {cache: false}
      - out/results.md: {cache: false}

  report:
    cmd: python -m stages report
    params: [data_dir, tasks]
    deps:
      - out/results.csv
      - out/engagement
      - out/predictions
      - out/runs
      - out/splits
      - out/targets
      - out/videos.parquet
      - pipeline/viewcurve/reporting/assets
      - stages/report.py
      - pipeline/viewcurve/audience/columns.py
      - pipeline/viewcurve/audience/kinds.py
      - pipeline/viewcurve/audience/targets.py
      - pipeline/viewcurve/audience/trend.py
      - pipeline/viewcurve/backend.py
      - pipeline/viewcurve/episodes.py
      - pipeline/viewcurve/evaluation/comparison.py
      - pipeline/viewcurve/evaluation/intervals.py
      - pipeline/viewcurve/evaluation/metrics.py
      - pipeline/viewcurve/evaluation/ranking.py
      - pipeline/viewcurve/evaluation/results.py
      - pipeline/viewcurve/evaluation/scores.py
      - pipeline/viewcurve/evaluation/segments.py
      - pipeline/viewcurve/hardware.py
      - pipeline/viewcurve/models
      - pipeline/viewcurve/plan.py
      - pipeline/viewcurve/pyramids.py
      - pipeline/viewcurve/reporting/cases.py
      - pipeline/viewcurve/reporting/page.py
      - pipeline/viewcurve/reporting/project.py
      - pipeline/viewcurve/runs.py
      - pipeline/viewcurve/spans.py
      - pipeline/viewcurve/standings.py
      - pipeline/viewcurve/store/index.py
      - pipeline/viewcurve/store/trackfile.py
      - pipeline/viewcurve/trained.py
      - pipeline/viewcurve/training.py
    outs:
      - out/report.html

plots:
  - out/curves:
      x: time_s
      y: [actual, predicted]
      x_label: test videos, end to end (s)
      y_label: standardised target

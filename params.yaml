# What the pipeline does. docs/params.md lists every param.

data_dir: data/demo  # simulated; for your own videos and labels, set this to data
skip_bad_videos: false  # true goes on without those that cannot be decoded

event_logs:  # your player's own names, if it has others; see docs/audience.md
  columns: {}  # as {viewer: user_id, time: timestamp}
  events: {}  # as {play: [start, resume], ignore: [buffering]}

precision: fast  # of the features; or exact: float32 on any hardware

pretrain: {}  # as {text_cnn: {}}, which the feature text_cnn needs

features:  # extracted for every video: any that `viewcurve features` lists, or an .npz array's name
  dinov2_small: {}
  mfcc: {coefficients: 13, window_s: 0.025, step_s: 0.010}
  inception_v4: {}  # demo only
  minilm: {}  # demo only
  hsv: {}  # demo only

tasks:
  attractiveness:
    target:
      column: views
      kind: null  # as the labels imply; or curve, clip or shot
      scope: video  # standardised over each video; or category, or dataset
      detrend: false  # true removes what position in the video explains
      collected: null  # a date in quotes, as "2024-11-30": counts become counts per day online
    split: {val: 0.1, test: 0.2, seed: 0, test_fold: 0}
  short_term:  # demo only. Memorability: the labels have no times, so this is a clip task
    target: {column: short_term}
    split: {val: 0.15}
  long_term:  # demo only
    target: {column: long_term}
    split: {val: 0.15}
  interestingness:  # demo only. The labels are 0 or 1, so this is a shot task
    target: {column: interesting}
    split: {}

metrics: {rmsle_shift: 10}

runs:  # docs/models.md lists the models; `viewcurve table2` adds the first paper's LSTMs
  position:
    task: attractiveness
    model: position
  linear:
    task: attractiveness
    model: linear
    features: [dinov2_small, mfcc]
    folds: 4
  auto:
    task: attractiveness
    model: auto
    features: [dinov2_small, mfcc]
  lasso_lars:  # demo only
    task: attractiveness
    model: lasso_lars
    features: [inception_v4, mfcc]
    components: 256
  lstm_engagement:  # demo only
    task: attractiveness
    model: lstm
    features: [engagement]
  lstm_audio:  # demo only
    task: attractiveness
    model: lstm
    features: [mfcc]
  lstm_visual:  # demo only
    task: attractiveness
    model: lstm
    features: [inception_v4]
  low_fusion:  # demo only
    task: attractiveness
    model: low_fusion
    features: [inception_v4, mfcc]
  middle_fusion:  # demo only
    task: attractiveness
    model: middle_fusion
    features: [inception_v4, mfcc]
  high_fusion:  # demo only
    task: attractiveness
    model: high_fusion
    features: [inception_v4, mfcc]
    # Every LSTM run takes these, and these are their defaults.
    embedding: 512
    units: 512
    learning_rate: 0.0005
    batch_size: 16
    clip_s: 300
    max_epochs: 100
    patience: 10
    precision: fast
    seed: 0
  short_caption:  # demo only
    task: short_term
    model: lasso_lars
    features: [minilm]
  short_picture:  # demo only
    task: short_term
    model: lasso_lars
    features: [inception_v4]
  short_fused:  # demo only
    task: short_term
    model: fisher
    features: [minilm, inception_v4, mfcc]
  short_fused_no_pca:  # demo only
    task: short_term
    model: fisher
    features: [minilm, inception_v4, mfcc]
    components: null
  short_auto:  # demo only
    task: short_term
    model: auto
    features: [minilm, dinov2_small, mfcc]
  long_fused:  # demo only
    task: long_term
    model: fisher
    features: [minilm, inception_v4, mfcc]
    regressor: svr
  stacking:  # demo only
    task: interestingness
    model: stacking
    features: [hsv, mfcc]

ensembles:  # each is the mean of trained runs, as NAME: {task: TASK, members: [RUN, RUN]}
  ensemble:  # demo only
    task: attractiveness
    members: [low_fusion, middle_fusion, high_fusion]

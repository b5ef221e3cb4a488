groups:
  - name: gst-npu
    rules:
      - alert: ServiceDown
        expr: up{job="gst-npu"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: CameraOffline
        expr: gst_npu_camera_online == 0
        for: 2m
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} gets no video."

      - alert: CameraFlapping
        # One that stays away has the alert above.
        expr: increase(gst_npu_reconnects_total[15m]) > 5 and changes(gst_npu_camera_online[15m]) > 3
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} keeps losing its camera."

      - alert: NoResults
        # The best of a pipeline's models, since one that looks inside objects may have no work.
        expr: >
          max by (job, instance, pipeline) (rate(gst_npu_stage_frames_total{outcome="inferred"}[5m])) == 0
          and gst_npu_camera_online == 1
        for: 2m
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} has video, but no model runs."

      - alert: FramesDropped
        expr: rate(gst_npu_dropped_frames_total[5m]) > rate(gst_npu_frames_total[5m]) / 4
        for: 10m
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} loses over a fifth of its frames."

      - alert: FramesLate
        expr: histogram_quantile(0.95, rate(gst_npu_frame_latency_seconds_bucket[5m])) > 1
        for: 10m
        annotations:
          summary: "Frames of {{ $labels.pipeline }} on {{ $labels.instance }} take over a second."

      - alert: MessagesDropped
        expr: increase(gst_npu_dropped_messages_total[15m]) > 0
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} drops MQTT messages."

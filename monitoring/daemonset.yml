# The flight recorder and its metrics on each node. Set `image` to where you pushed the image of the
# Containerfile. The namespace must allow the Pod Security level `privileged`.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ntap
  labels: {app.kubernetes.io/name: ntap}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ntap}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ntap}
    spec:
      # This also gives the pod the node's name, by which the recorder knows its own files.
      hostNetwork: true
      # To find SPDK.
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      containers:
        - name: ntap
          image: ntaprun
          imagePullPolicy: IfNotPresent
          args:
            - record
            - nvme_stages
            - --when=failed || total > 1s
            - --max-groups=32
            - --listen=$(NODE_IP):9464
            - -o
            - /var/lib/ntap
          env:
            - name: NODE_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            capabilities:
              drop: [ALL]
              add: [BPF, PERFMON, SYS_ADMIN, SYSLOG, SYS_PTRACE, DAC_READ_SEARCH]
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            # The default profiles keep a container from looking at the node's processes.
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
          # All but the first are for the fields `container`, `pod` and `vm`.
          volumeMounts:
            - {name: incidents, mountPath: /var/lib/ntap}
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: pods, mountPath: /var/log/pods, readOnly: true}
            - {name: containers, mountPath: /var/log/containers, readOnly: true}
            - {name: docker, mountPath: /var/lib/docker/containers, readOnly: true}
      volumes:
        - {name: incidents, hostPath: {path: /var/lib/ntap, type: DirectoryOrCreate}}
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        - {name: pods, hostPath: {path: /var/log/pods, type: DirectoryOrCreate}}
        - {name: containers, hostPath: {path: /var/log/containers, type: DirectoryOrCreate}}
        - {name: docker, hostPath: {path: /var/lib/docker/containers, type: DirectoryOrCreate}}
